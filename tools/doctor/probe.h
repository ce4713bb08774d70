/* The program that most checks start is papirts doctor itself, as a probe: it does one small job,
 * and its exit status tells whether that went well. */
#ifndef PAPIRTS_DOCTOR_PROBE_H
#define PAPIRTS_DOCTOR_PROBE_H

/* Set for a probe, to one of the four jobs after it. */
#define PROBE_VARIABLE "PAPIRTS_DOCTOR_PROBE"
#define PROBE_SIMULATOR "simulator" /* get under the simulator */
#define PROBE_PRELOAD "preload"     /* find the library of papirts run in itself */
#define PROBE_WORK "work"           /* work long enough to be sampled */
#define PROBE_EVENTS "events"       /* cause every hardware event */

/* In a probe, this does not return. */
void act_as_probe_if_asked(void);

#endif
