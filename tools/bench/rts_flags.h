/* Whether the flags of --rts took effect. If not, the counts would pass for their effect. */
#ifndef PAPIRTS_BENCH_RTS_FLAGS_H
#define PAPIRTS_BENCH_RTS_FLAGS_H

#include <jansson.h>
#include <stdbool.h>

/* Among a report's settings, this says that a program of plain ghc took the flags. */
#define PLAIN_GHC_SETTING "GHCRTS"

/* The sizes and counts that these flags set, as a report would give them. The caller frees. */
json_t *rts_flags_as_settings(const char *flags);

/* False with the cause and the remedy in `failure`, of REASON_SIZE. */
bool rts_flags_took_effect(const char *flags, const json_t *report, char *failure);

#endif
