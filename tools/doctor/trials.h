/* The checks of papirts doctor that start a program and see how it fares. */
#ifndef PAPIRTS_TRIALS_H
#define PAPIRTS_TRIALS_H

#include "base/message.h"

enum { FINDING_SIZE = 2048 };
enum verdict { WORKS, LIMITED, FAILS };

/* Gives the finding, and the verdict with it. */
#define FOUND(verdict, ...) (text_set(finding, FINDING_SIZE, __VA_ARGS__), verdict)

/* Whether an event that opens gives no count, in a program that is sure to cause it. */
bool counts_nothing(const char *source, const char *event);

enum verdict check_simulator(char *finding);
enum verdict check_sampling(char *finding);
enum verdict check_run(char *finding);
enum verdict check_ghc(char *finding);

/* The program that most of them start is papirts doctor itself. There, this does not return. */
void act_as_probe_if_asked(void);

#endif
