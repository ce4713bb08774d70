/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Samples each thread's every Nth event, at the very instruction that caused it. */
#ifndef SIM_SAMPLING_H
#define SIM_SAMPLING_H

#include "recorder.h"

void sampling_init(void);

/* With NULL, sampling ends. All code must be translated again once it has begun. */
void sampling_set_ring(struct sim_ring *ring, ThreadId thread);

/* The program has asked for counts. */
void sampling_note_reading(void);

/* How many of the sampled events one instruction can cause at most; 0 if nothing is sampled. */
ULong sampling_most_events(ULong accesses, Bool is_branch);
Bool sampling_is_on(void);
Bool sampling_needs_registers(void);

/* IR for the start of an instruction that can cause some, and for the moment after it, which
 * may be the start of another block. */
void sampling_before(struct recorder *recorder, const VexGuestLayout *layout, Addr address,
                     ULong most);
void sampling_after(struct recorder *recorder);

/* When a thread starts running, and once its trace has been flushed. */
void sampling_catch_up(ThreadId thread);

#endif
