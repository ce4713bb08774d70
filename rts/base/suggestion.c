/* Edit distance that ignores case and counts a swap of two neighbours as one slip. */
#include "base/suggestion.h"

#include "base/message.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { SCORE_OF_A_SLIP = 4 };

static bool same(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t distance(const char *a, const char *b) {
  size_t a_length = strnlen(a, SUGGESTION_SIZE - 1), b_length = strnlen(b, SUGGESTION_SIZE - 1);
  size_t rows[3][SUGGESTION_SIZE] = {{0}};
  for (size_t j = 0; j <= b_length; j++)
    rows[0][j] = j;
  for (size_t i = 1; i <= a_length; i++) {
    size_t *row = rows[i % 3];
    const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    row[0] = i;
    for (size_t j = 1; j <= b_length; j++) {
      row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + !same(a[i - 1], b[j - 1]));
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
        row[j] = MIN(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

/* A whole word of a name, as --json is of --papi-json, is as near as two slips. */
static size_t slips(const char *typed, const char *name) {
  const char *word = typed + strspn(typed, "-");
  size_t count = distance(typed, name);
  return strlen(word) >= 4 && strcasestr(name, word) ? MIN(count, 2) : count;
}

void suggestion_consider(struct suggestion *suggestion, const char *name) {
  /* Among equals, prefer the same letters in another order: DMC is nearer to DCM than to DCA. */
  size_t score = SCORE_OF_A_SLIP * slips(suggestion->typed, name) +
                 (strspn(name, suggestion->typed) != strlen(name)) +
                 (strlen(name) != strlen(suggestion->typed));
  if (!suggestion->best[0] || score < suggestion->score) {
    TEXT_SET(suggestion->best, "%s", name);
    suggestion->score = score;
  }
}

const char *suggestion_hint(struct suggestion *suggestion) {
  if (!suggestion->best[0] ||
      2 * (suggestion->score / SCORE_OF_A_SLIP) >= strlen(suggestion->typed))
    return "";
  TEXT_SET(suggestion->hint, " (did you mean %s?)", suggestion->best);
  return suggestion->hint;
}
