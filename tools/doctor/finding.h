/* What one check of papirts doctor found. */
#ifndef PAPIRTS_DOCTOR_FINDING_H
#define PAPIRTS_DOCTOR_FINDING_H

#include "base/message.h"

enum verdict { WORKS, LIMITED, FAILS, NOT_BUILT };

enum { FINDING_SIZE = 2048 };

struct finding {
  enum verdict verdict;
  char text[FINDING_SIZE]; /* unless it works: why not, and the remedy */
};

PRINTF_LIKE(2) struct finding found(enum verdict verdict, const char *format, ...);

/* Adds a word to a list with commas, in a buffer of REASON_SIZE. */
void list_add(char *list, const char *word);

#endif
