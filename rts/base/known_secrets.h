/* Secrets that are known by their values. Those of the environment's secret variables always are; a
 * `struct secrets` holds further ones. secrets.h builds on this. */
#ifndef PAPIRTS_KNOWN_SECRETS_H
#define PAPIRTS_KNOWN_SECRETS_H

#include <stdio.h>

/* Stands where a secret was. */
#define SECRET_MASK "***"

struct secrets {
  char **values;
  size_t count;
};

/* Those of this process's command line, which every message leaves out. Add to them only while no
 * other thread can print one. */
extern struct secrets own_secrets;

void secrets_add(struct secrets *secrets, const char *value);
void secrets_add_part(struct secrets *secrets, const char *value, size_t length);
void secrets_free(struct secrets *secrets);

/* Masks them in papirts's own words. It does not allocate, and no text grows. */
char *secrets_mask_known(const struct secrets *secrets, char *text);

/* The same, and `removed`, unless it is NULL, is given each masked value and a NUL after it. */
char *secrets_remove_known(const struct secrets *secrets, char *text, FILE *removed);
void secrets_note_removed(FILE *removed, const char *value, size_t length);

#endif
