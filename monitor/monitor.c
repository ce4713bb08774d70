/* Warnings and memory. */
#include "monitor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct journal *journal;
int program_maps;

void warn(const char *format, ...) {
  if (journal->warning_count == COUNT_OF(journal->warnings))
    return;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(journal->warnings[journal->warning_count++].text, PROFILE_TEXT_SIZE, format,
                  arguments);
  va_end(arguments);
}

void warn_of_lost_file(const char *path, const char *cause) {
  if (journal->warning_count < COUNT_OF(journal->warnings))
    journal->warnings[journal->warning_count].is_lost_file = true;
  warn("cannot write %s: %s", path, cause);
}

void *allocated(void *memory) {
  if (!memory)
    exit(EXIT_FAILURE);
  return memory;
}

void *grown(void *array, size_t count, size_t size) {
  return count & (count - 1) ? array : allocated(reallocarray(array, count ? 2 * count : 1, size));
}
