/* Keeps passwords and tokens out of all that papirts writes. docs/secrets.md has the rules.
 *
 * A secret is found by the name before it, or known by its value. */
#ifndef PAPIRTS_SECRETS_H
#define PAPIRTS_SECRETS_H

#include "base/known_secrets.h"
#include "base/secret_mark.h"

/* Adds those that are found in a command's words. */
void secrets_learn(struct secrets *secrets, const char *const *argv);

/* These mask both kinds, in a copy that the caller frees, word by word too. NULL if there is no
 * memory. Mask a text before you shorten it, since half a secret is not recognised. The mark is
 * empty if nothing was masked. */
char *secrets_masked_text(const struct secrets *secrets, const char *text);
char **secrets_masked_words(const struct secrets *secrets, const char *const *argv,
                            char mark[SECRET_MARK_SIZE]);

#endif
