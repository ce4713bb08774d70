/* Puts the text of a finding together. */
#include "doctor/finding.h"

#include <stdarg.h>
#include <stdio.h>

struct finding found(enum verdict verdict, const char *format, ...) {
  struct finding finding = {.verdict = verdict};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(finding.text, sizeof finding.text, format, arguments);
  va_end(arguments);
  return finding;
}

void list_add(char *list, const char *word) {
  text_append(list, REASON_SIZE, "%s%s", list[0] ? ", " : "", word);
}
