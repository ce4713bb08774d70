/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tool's command line, checked. */
#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include "pub_tool_basics.h"

#include "protocol/simulator.h"

extern struct sim_setup setup;
extern Bool print_totals;

/* Hands the options to Valgrind's parser. */
void options_register(void);

/* Checks what concerns several options at once. Exits if they disagree. */
void options_check(void);

static inline Bool modelling(unsigned models) {
  return (setup.models & models) != 0;
}

#endif
