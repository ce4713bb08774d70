/* What a report says about the program and the machine. */
#ifndef PAPIRTS_IDENTITY_H
#define PAPIRTS_IDENTITY_H

#include "report/report.h"

/* This copies its arguments with their secrets masked. The copies last as long as the process. */
void identify_program(struct report *report, char *const *argv, long pid);
void identify_machine(struct report *report);

#endif
