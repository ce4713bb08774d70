/* What each hardware event must count in the known loops. */
#ifndef PAPIRTS_DOCTOR_EXPECTATIONS_H
#define PAPIRTS_DOCTOR_EXPECTATIONS_H

#include "doctor/loops.h"

struct expectation {
  const char *event;
  enum loop loop;
  double least, most; /* for each step of the loop; a stall, for each cycle */
};

/* Ends with a row whose event is NULL. */
extern const struct expectation expectations[];

bool is_stall(const char *event);

#endif
