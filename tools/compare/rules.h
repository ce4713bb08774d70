/* What the user asks of the gate, and which programs each demand applies to. */
#ifndef PAPIRTS_RULES_H
#define PAPIRTS_RULES_H

#include "base/message.h"

#include <glib.h>
#include <stdbool.h>

struct rule {
  const char *metric;
  double threshold;       /* a fraction */
  const char *programs;   /* a pattern of names, or NULL for all */
  bool is_unknown;        /* no result has the metric, and it may be misspelt */
  char hint[REASON_SIZE]; /* then names the nearest that one has */
};

/* An exit status other than 0 that is no failure. */
struct expected_status {
  int status;
  const char *programs; /* as in a rule */
};

struct rules {
  GArray *limits;   /* of struct rule */
  GArray *statuses; /* of struct expected_status */
};

void rules_init(struct rules *rules);
void rules_free(struct rules *rules);

/* These read METRIC=PERCENT%[@PROGRAMS] and STATUS[@PROGRAMS], and return whether the text is one.
 * If so, they cut it up and point into it. */
bool rules_add_limit(struct rules *rules, char *text);
bool rules_add_status(struct rules *rules, const char *text);

/* A pattern of NULL matches every program. */
bool pattern_matches_program(const char *pattern, const char *program);

/* A rule for some programs takes, for them, the place of one on the same metric for all. */
bool rule_applies(const struct rules *rules, const struct rule *rule, const char *program);

bool rules_accept_status(const struct rules *rules, const char *program, int status);

#endif
