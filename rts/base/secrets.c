/* Learns secrets, and masks them. */
#include "base/secrets.h"

#include "base/secret_names.h"
#include "base/secret_search.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Short values occur by chance. Those under the first length are masked only where a name gives
 * them away, and those under the second not inside a longer word or number. */
enum { SHORTEST_KNOWN = sizeof SECRET_MASK - 1, SHORTEST_INSIDE_A_WORD = 6 };

struct secrets own_secrets;

static void add_part(struct secrets *secrets, const char *value, size_t length) {
  for (size_t i = 0; i < secrets->count; i++)
    if (strncmp(secrets->values[i], value, length) == 0 && !secrets->values[i][length])
      return;
  char **values = realloc(secrets->values, (secrets->count + 1) * sizeof *values);
  if (!values)
    return;
  secrets->values = values;
  values[secrets->count] = strndup(value, length);
  secrets->count += values[secrets->count] != NULL;
}

void secrets_add(struct secrets *secrets, const char *value) {
  add_part(secrets, value, strlen(value));
}

/* Also in the forms in which the program may repeat it: without quotes, and without the user. */
static void add_found(struct secrets *secrets, const struct secret_search *search) {
  char *value = strndup(search->text + search->start, search->end - search->start);
  if (!value)
    return;
  if (!search->is_userinfo || strlen(value) >= SHORTEST_INSIDE_A_WORD) /* not ssh://git@ */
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
    add_part(secrets, value, strcspn(value, " "));
  free(value);
}

void secrets_learn(struct secrets *secrets, const char *const *argv) {
  for (size_t i = 0; argv[i]; i++) {
    struct secret_search search = {.text = argv[i], .previous = i > 0 ? argv[i - 1] : ""};
    while (secret_search_next(&search))
      add_found(secrets, &search);
  }
}

void secrets_free(struct secrets *secrets) {
  for (size_t i = 0; i < secrets->count; i++)
    free(secrets->values[i]);
  free(secrets->values);
  *secrets = (struct secrets){0};
}

struct match {
  char *start;
  size_t length;
};

static bool is_alphanumeric(char letter) {
  return (letter >= '0' && letter <= '9') || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

/* Keeps the leftmost match, and of those the longest, since one secret may begin another. */
static void look_for(const char *value, const char *text, char *from, struct match *best) {
  size_t length = strlen(value);
  if (length < SHORTEST_KNOWN || value_is_a_switch(value, length))
    return;
  char *at = strstr(from, value);
  while (at && length < SHORTEST_INSIDE_A_WORD &&
         ((at > text && is_alphanumeric(at[-1])) || is_alphanumeric(at[length])))
    at = strstr(at + 1, value);
  if (at && (!best->start || at < best->start || (at == best->start && length > best->length)))
    *best = (struct match){at, length};
}

static struct match next_known(const struct secrets *secrets, const char *text, char *from) {
  struct match best = {0};
  for (size_t i = 0; i < secrets->count; i++)
    look_for(secrets->values[i], text, from, &best);
  for (char **entry = environ; entry && *entry; entry++) {
    const char *equals = strchr(*entry, '=');
    if (equals && strstr(from, equals + 1) && name_is_secret(*entry, (size_t)(equals - *entry)))
      look_for(equals + 1, text, from, &best);
  }
  return best;
}

/* `removed` may be NULL. It is given each value, and a NUL after it. */
static void note_removed(FILE *removed, const char *value, size_t length) {
  if (removed && fwrite(value, 1, length, removed) == length)
    (void)fputc('\0', removed);
}

static char *mask_known(const struct secrets *secrets, char *text, FILE *removed) {
  for (struct match match = next_known(secrets, text, text); match.start;
       match = next_known(secrets, text, match.start + SHORTEST_KNOWN)) {
    note_removed(removed, match.start, match.length);
    const char *rest = match.start + match.length;
    memmove(mempcpy(match.start, SECRET_MASK, SHORTEST_KNOWN), rest, strlen(rest) + 1);
  }
  return text;
}

char *secrets_mask_known(const struct secrets *secrets, char *text) {
  return mask_known(secrets, text, NULL);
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
  struct secret_search search = {.text = mask_known(secrets, known, removed), .previous = previous};
  char *end = result;
  size_t copied = 0;
  for (; secret_search_next(&search); copied = search.end) {
    end = stpcpy(mempcpy(end, known + copied, search.start - copied), SECRET_MASK);
    note_removed(removed, known + search.start, search.end - search.start);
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
