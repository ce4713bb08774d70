/* Whether the flags of --rts took effect. If not, the counts would pass for their effect. */
#ifndef PAPIRTS_BENCH_RTS_FLAGS_H
#define PAPIRTS_BENCH_RTS_FLAGS_H

#include <jansson.h>
#include <stdbool.h>

/* False with the cause and the remedy in `failure`, of REASON_SIZE. */
bool rts_flags_took_effect(const char *flags, const json_t *report, char *failure);

#endif
