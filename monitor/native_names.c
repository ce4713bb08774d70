/* A build without PAPI has no libpfm either, and its planner knows no native name. */
#include "native_names.h"

#include "base/message.h"

#include "built.h"

#if PAPIRTS_WITH_PAPI
#include <perfmon/pfmlib_perf_event.h>

bool native_encode(const char *name, struct perf_event_attr *attributes, char *reason) {
  struct perf_event_attr encoded = {.size = sizeof encoded};
  pfm_perf_encode_arg_t argument = {.attr = &encoded, .size = sizeof argument};
  int result = pfm_initialize();
  if (result == PFM_SUCCESS)
    result = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
  attributes->type = encoded.type;
  attributes->config = encoded.config;
  attributes->config1 = encoded.config1;
  attributes->config2 = encoded.config2;
  return result == PFM_SUCCESS || FAIL(reason,
                                       "it is not one event of the CPU (libpfm says: %s); give a "
                                       "native name from --papi-list",
                                       pfm_strerror(result));
}
#else
bool native_encode(const char *name, struct perf_event_attr *attributes, char *reason) {
  (void)name, (void)attributes;
  return FAIL(reason, "native names need a build with GhcRtsWithPapi = YES");
}
#endif
