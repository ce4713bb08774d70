/* Learns secrets, and masks them. */
#include "base/secrets.h"

#include "base/secret_search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Also in the forms in which the program may repeat it: without quotes, and without the user. */
static void add_found(struct secrets *secrets, const struct secret_search *search) {
  char *value = strndup(search->text + search->start, search->end - search->start);
  if (!value)
    return;
  if (!search->is_userinfo || strlen(value) > strlen("git")) /* not ssh://git@ */
    secrets_add(secrets, value);
  char *end = value;
  for (const char *at = value; *at; at++)
    if (!strchr("'\"\\", *at))
      *end++ = *at;
  *end = '\0';
  const char *colon = strchr(value, ':');
  if (colon || !search->is_userinfo)
    secrets_add(secrets, colon ? colon + 1 : value);
  if (strchr(value, ' ')) /* it may have been a whole command: PASSWORD=X PROGRAM */
    secrets_add_part(secrets, value, strcspn(value, " "));
  free(value);
}

void secrets_learn(struct secrets *secrets, const char *const *argv) {
  for (size_t i = 0; argv[i]; i++) {
    struct secret_search search = {.text = argv[i], .previous = i > 0 ? argv[i - 1] : ""};
    while (secret_search_next(&search))
      add_found(secrets, &search);
  }
}

/* Known values go first. Their ends are certain, even where they hold blanks or quotes. */
static char *masked(const struct secrets *secrets, const char *text, const char *previous,
                    FILE *removed) {
  char *known = strdup(text), *result = malloc(strlen(SECRET_MASK) * strlen(text) + 1);
  if (!known || !result) {
    free(known);
    free(result);
    return NULL;
  }
  struct secret_search search = {.text = secrets_remove_known(secrets, known, removed),
                                 .previous = previous};
  char *end = result;
  size_t copied = 0;
  for (; secret_search_next(&search); copied = search.end) {
    end = stpcpy(mempcpy(end, known + copied, search.start - copied), SECRET_MASK);
    secrets_note_removed(removed, known + search.start, search.end - search.start);
  }
  memcpy(end, known + copied, strlen(known + copied) + 1);
  free(known);
  return result;
}

char *secrets_masked_text(const struct secrets *secrets, const char *text) {
  return masked(secrets, text, NULL, NULL);
}

char **secrets_masked_words(const struct secrets *secrets, const char *const *argv,
                            char mark[SECRET_MARK_SIZE]) {
  size_t count = 0, length = 0;
  while (argv[count])
    count++;
  char **words = calloc(count + 1, sizeof *words), *values = NULL;
  FILE *removed = open_memstream(&values, &length);
  for (size_t i = 0; words && i < count && (i == 0 || words[i - 1]); i++)
    words[i] = masked(secrets, argv[i], i > 0 ? argv[i - 1] : "", removed);
  mark[0] = '\0';
  if (removed && fclose(removed) == 0 && length > 0)
    secret_mark_make(mark, values, length);
  free(values);
  return words;
}
