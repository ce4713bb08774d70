/* Checking a program's output against the one that its suite expects. */
#ifndef PAPIRTS_BENCH_EXPECTED_H
#define PAPIRTS_BENCH_EXPECTED_H

#include <stdbool.h>
#include <stdio.h>

/* False with the cause in `failure`, of REASON_SIZE. */
bool output_is_expected(FILE *output, const char *expected_path, char *failure);

#endif
