/* The table of sources. */
#include "papi/source.h"

const struct source *const sources[SOURCE_COUNT] = {[SOURCE_OS] = &os_source,
                                                    [SOURCE_PAPI] = &papi_source,
                                                    [SOURCE_PERF] = &perf_source,
                                                    [SOURCE_SIM] = &sim_source};
