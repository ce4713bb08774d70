/* The formats in which a report is written. */
#ifndef PAPIRTS_WRITERS_H
#define PAPIRTS_WRITERS_H

#include "report/report.h"

#include <stdio.h>

/* Each returns false if it ran out of memory. */
bool report_write_summary(const struct report *report, FILE *stream);
bool report_write_json(const struct report *report, FILE *stream);

/* What follows the summary's tables. The first needs a profile. */
void report_write_profile(const struct report *report, FILE *stream);
void report_write_notes(const struct report *report, FILE *stream);

#endif
