/* Edit distance that ignores case and counts a swap of two neighbours as one slip. */
#include "suggestion.h"

#include "message.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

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

void suggestion_consider(struct suggestion *suggestion, const char *name) {
  /* Among equals, prefer the same letters in another order: DMC is nearer to DCM than to DCA. */
  size_t score = 4 * distance(suggestion->typed, name) +
                 (strspn(name, suggestion->typed) != strlen(name)) +
                 (strlen(name) != strlen(suggestion->typed));
  if (!suggestion->best[0] || score < suggestion->distance) {
    TEXT_SET(suggestion->best, "%s", name);
    suggestion->distance = score;
  }
}
