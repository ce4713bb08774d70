/* Finding the flags: in the host's string, the PAPIRTS variable and +RTS ... -RTS. */
#ifndef PAPIRTS_ARGUMENTS_H
#define PAPIRTS_ARGUMENTS_H

#include "flags/options.h"
#include "papirts.h"

/* Applies the flags of all three places, in that order. `kept`, if not NULL, has room for argc + 1
 * pointers, and receives the arguments that stay the program's, then NULL. */
bool arguments_read(struct options *options, const papirts_config *config, int argc,
                    char *const *argv, char **kept, char *error);

/* Applies the flags in a string. They are separated by white space; a backslash before white space
 * or a backslash makes that character part of the flag. */
bool arguments_read_words(struct options *options, const char *words, char *error);

/* Follows GHC's rules for +RTS, -RTS, --RTS and --, one argument at a time. Returns whether the
 * word does nothing but change the place; -- is the program's too. */
enum rts_place { OUTSIDE_RTS, INSIDE_RTS, PAST_ALL_RTS };
bool arguments_pass_marker(const char *word, enum rts_place *place);

#endif
