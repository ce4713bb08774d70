/* What a report says about the program, its host and the machine. */
#ifndef PAPIRTS_IDENTITY_H
#define PAPIRTS_IDENTITY_H

#include "papirts.h"
#include "report/report.h"

/* These copy their arguments, and the copies last as long as the process. */
void identify_program(struct report *report, char *const *argv);
void identify_host(struct report *report, const papirts_config *config);
void identify_machine(struct report *report);

#endif
