/* What is to be sampled: as the flag says it, and as the monitor needs it. */
#ifndef PAPIRTS_SAMPLE_REQUEST_H
#define PAPIRTS_SAMPLE_REQUEST_H

#include <stdbool.h>
#include <stdint.h>

enum sample_way { SAMPLE_NOTHING, SAMPLE_CODES, SAMPLE_NATIVE_NAME, SAMPLE_SIMULATED };

enum { MAX_SAMPLED_CODES = 12 };

/* Part of the journal's layout. */
struct sample_request {
  char event[128]; /* empty if no flag asks for samples */
  uint64_t period; /* 0 until planned, if the flag gave none */
  bool has_domain, in_kernel, in_user;

  /* From the planner. */
  uint32_t way;
  char problem[512];   /* why the way is SAMPLE_NOTHING */
  uint32_t code_count; /* each is sampled with the period, on the CPUs where it opens */
  struct sampled_code {
    uint32_t type;
    uint64_t config;
  } codes[MAX_SAMPLED_CODES];
  uint32_t added, subtracted; /* a bit for each enum sim_counter */
};

#endif
