/* The checks of papirts doctor that start a program and see how it fares. */
#ifndef PAPIRTS_TRIALS_H
#define PAPIRTS_TRIALS_H

#include "doctor/finding.h"

/* Whether an event that opens gives no count, in a program that is sure to cause it. */
bool counts_nothing(const char *source, const char *event);

struct finding check_simulator(void);
struct finding check_sampling(void);
struct finding check_run(void);
struct finding check_ghc(void);

#endif
