/* A libFuzzer target for the flag parser: the input is a string of flags, and also a command line.
 */
#include "flags/flags.h"
#include "base/message.h"
#include "flags/arguments.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(bool accepted, struct options *options, const char *error) {
  if (accepted)
    options_complete(options);
  if (options->event_count > MAX_EVENTS || (!accepted && !error[0]))
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct options options;
  char error[REASON_SIZE] = "", *text = strndup((const char *)data, size);
  options_init(&options);
  check(arguments_read_words(&options, text, error), &options, error);

  char *argv[64] = {"program", "+RTS"}, *kept[65], *rest = text;
  int argc = 2;
  while (argc < 64 && rest)
    argv[argc++] = strsep(&rest, " ");
  papirts_config config = {.options = size % 2 ? PAPIRTS_SHARE_FLAGS : 0, .flags = argv[2]};
  options_init(&options);
  check(arguments_read(&options, &config, argc, argv, kept, error), &options, error);
  free(text);
  return 0;
}
