/* Compares two outputs, which may be binary and of any size. An editor may have given the expected
 * one a byte-order mark and CRLF, so those are forgiven there. What the program prints all counts.
 */
#include "bench/expected.h"

#include "base/message.h"
#include "bench/privacy.h"
#include "results/input.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

struct line {
  char *bytes;
  size_t room;
  ssize_t length; /* with its newline; -1 after the last */
};

/* Returns the length of the byte-order mark, and goes to the start. */
static int mark_length(FILE *file) {
  char start[4] = "";
  rewind(file);
  start[fread(start, 1, sizeof start - 1, file)] = '\0';
  rewind(file);
  return input_mark_length(start);
}

static bool is_utf_16(FILE *file) {
  rewind(file);
  int first = getc(file), second = getc(file);
  return (first == 0xff && second == 0xfe) || (first == 0xfe && second == 0xff);
}

static bool ends_with(const struct line *line, const char *end) {
  size_t length = strlen(end);
  return line->length >= (ssize_t)length &&
         memcmp(line->bytes + line->length - length, end, length) == 0;
}

/* How many bytes the lines have in common at their start. */
static ssize_t common_length(const struct line *one, const struct line *other) {
  ssize_t same = 0;
  while (same < one->length && same < other->length && one->bytes[same] == other->bytes[same])
    same++;
  return same;
}

static bool matches(const struct line *printed, const struct line *wanted) {
  ssize_t same = common_length(printed, wanted);
  if (printed->length == wanted->length)
    return same >= printed->length;
  return ends_with(wanted, "\r\n") && ends_with(printed, "\n") && same == wanted->length - 2 &&
         same == printed->length - 1;
}

/* The line around a place, with what cannot be seen spelt out. The caller frees. */
static char *excerpt(const struct line *line, ssize_t place) {
  enum { REACH = 16 };
  if (line->length < 0)
    return g_strdup("nothing more");
  g_autofree char *masked = privacy_masked(line->bytes);
  struct line safe = {.bytes = masked, .length = (ssize_t)strlen(masked)};
  if (strcmp(masked, line->bytes) != 0) { /* or the excerpt could hold a part of a secret */
    place = MIN(place, common_length(line, &safe));
    line = &safe;
  }
  ssize_t start = MAX(place - REACH, 0), end = MIN(place + REACH, line->length);
  g_autofree char *part = g_strndup(line->bytes + start, (size_t)(end - start));
  g_autofree char *visible = g_strescape(part, NULL);
  return g_strdup_printf("%s\"%s\"%s", start > 0 ? "..." : "", visible,
                         end < line->length ? "..." : "");
}

static void describe(const struct line *printed, const struct line *wanted, char *difference) {
  ssize_t same = common_length(printed, wanted);
  g_autofree char *got = excerpt(printed, same), *expected = excerpt(wanted, same);
  bool lacks_newline = same > 0 && same == MIN(printed->length, wanted->length) &&
                       strchr("\r\n", (same < printed->length ? printed : wanted)->bytes[same]);
  text_set(difference, REASON_SIZE, "it printed %s, and the file has %s%s", got, expected,
           lacks_newline ? "; only one ends with a newline" : "");
}

/* The number of the first line that differs, or 0. */
static long first_difference(FILE *output, FILE *expected, char *difference) {
  struct line printed = {0}, wanted = {0};
  long number = 0;
  bool is_same = true;
  for (; is_same && printed.length >= 0; number++) {
    printed.length = getline(&printed.bytes, &printed.room, output);
    wanted.length = getline(&wanted.bytes, &wanted.room, expected);
    is_same = matches(&printed, &wanted);
  }
  if (!is_same)
    describe(&printed, &wanted, difference);
  free(printed.bytes);
  free(wanted.bytes);
  return is_same ? 0 : number;
}

bool output_is_expected(FILE *output, const char *expected_path, char *failure) {
  FILE *expected = fopen(expected_path, "re");
  if (!expected)
    return FAIL(failure, "cannot read %s", expected_path);
  int mark = mark_length(expected);
  if (mark_length(output) == 0)
    (void)fseek(expected, mark, SEEK_SET);
  char difference[REASON_SIZE];
  long line = first_difference(output, expected, difference);
  if (line > 0 && is_utf_16(expected) && !is_utf_16(output))
    TEXT_SET(difference, "the file is in UTF-16; save it as UTF-8");
  (void)fclose(expected);
  if (line > 0)
    return FAIL(failure, "its output differs from %s at line %ld: %s", basename(expected_path),
                line, difference);
  return true;
}
