/* A libFuzzer target for the reader of nofib logs. */
#include "results/nofib_log.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct results results;
  g_autoptr(GError) error = NULL;
  char *text = strndup((const char *)data, size);
  results_init(&results, "log");
  if (!nofib_log_read(&results, "log", text, &error) &&
      strtol(error->message + strlen("log:"), NULL, 10) < 1)
    abort();
  if (!isfinite(results_series(&results, "alpha", "total:bytes-allocated").sample.mean))
    abort();
  results_free(&results);
  free(text);
  return 0;
}
