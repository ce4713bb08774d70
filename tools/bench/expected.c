/* Compares two outputs, which may be binary and of any size. A byte-order mark and carriage returns
 * make no difference, because an editor may have added them to the expected one. */
#include "bench/expected.h"

#include "base/message.h"
#include "results/input.h"

static int next_byte(FILE *file) {
  int byte = getc(file);
  return byte == '\r' ? getc(file) : byte;
}

static void go_to_start_of_text(FILE *file) {
  char start[8] = "";
  rewind(file);
  start[fread(start, 1, sizeof start - 1, file)] = '\0';
  (void)fseek(file, input_mark_length(start), SEEK_SET);
}

bool output_is_expected(FILE *output, const char *expected_path, char *failure) {
  FILE *expected = fopen(expected_path, "re");
  if (!expected)
    return FAIL(failure, "cannot read %s", expected_path);
  go_to_start_of_text(output);
  go_to_start_of_text(expected);
  int line = 1, printed = 0, wanted = 0;
  while ((printed = next_byte(output)) == (wanted = next_byte(expected)) && printed != EOF)
    line += printed == '\n';
  (void)fclose(expected);
  if (printed != wanted)
    return FAIL(failure, "its output differs from %s at line %d", expected_path, line);
  return true;
}
