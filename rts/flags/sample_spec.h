/* What is to be sampled, as --papi-sample spells it. */
#ifndef PAPIRTS_SAMPLE_SPEC_H
#define PAPIRTS_SAMPLE_SPEC_H

#include "protocol/sample_request.h"

/* Reads EVENT[:PERIOD[:UNITMASK[:KERNEL[:USER]]]], or gives the cause in `error`. */
bool sample_request_parse(struct sample_request *request, const char *text, char *error);

#endif
