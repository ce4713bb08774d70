/* Keeps passwords and tokens out of all that papirts writes. docs/secrets.md has the rules.
 *
 * A secret is found by the name before it, or known by its value. The values of the environment's
 * secret variables are always known; a `struct secrets` holds further ones. */
#ifndef PAPIRTS_SECRETS_H
#define PAPIRTS_SECRETS_H

#include "base/secret_mark.h"

struct secrets {
  char **values;
  size_t count;
};

/* Those of this process's command line, which every message leaves out. Add to them only while no
 * other thread can print one. */
extern struct secrets own_secrets;

/* The first adds a value, and the second those that are found in a command's words. */
void secrets_add(struct secrets *secrets, const char *value);
void secrets_learn(struct secrets *secrets, const char *const *argv);
void secrets_free(struct secrets *secrets);

/* Masks the known values in papirts's own words. It does not allocate, and no text grows. */
char *secrets_mask_known(const struct secrets *secrets, char *text);

/* These mask both kinds, in a copy that the caller frees, word by word too. NULL if there is no
 * memory. Mask a text before you shorten it, since half a secret is not recognised. The mark is
 * empty if nothing was masked. */
char *secrets_masked_text(const struct secrets *secrets, const char *text);
char **secrets_masked_words(const struct secrets *secrets, const char *const *argv,
                            char mark[SECRET_MARK_SIZE]);

#endif
