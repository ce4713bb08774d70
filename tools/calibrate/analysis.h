/* From the timings of calibration to a machine that the simulator can model. */
#ifndef PAPIRTS_CALIBRATE_ANALYSIS_H
#define PAPIRTS_CALIBRATE_ANALYSIS_H

#include "calibrate/timings.h"
#include "flags/machine_file.h"

/* What the timings do not tell is as in `generic`. Returns false, with the cause in `error` of
 * REASON_SIZE, if they look like those of no CPU. */
bool timings_analyse(const struct timings *timings, struct machine_description *description,
                     char *error);

#endif
