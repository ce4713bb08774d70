/* cmocka, and seeded random numbers for property tests. */
#ifndef UNIT_H
#define UNIT_H

/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <stdio.h>
#include <stdlib.h>

/* The seed is printed, and PAPIRTS_TEST_SEED replays or varies it. */
static inline unsigned test_seed(void) {
  const char *given = getenv("PAPIRTS_TEST_SEED");
  unsigned seed = given ? (unsigned)strtoul(given, NULL, 10) : 1;
  printf("PAPIRTS_TEST_SEED=%u\n", seed);
  return seed;
}

static inline unsigned random_below(unsigned *state, size_t limit) {
  return (unsigned)((size_t)rand_r(state) % limit);
}

#endif
