/* Guessing from a command's words whether it starts a Haskell program. */
#ifndef PAPIRTS_EXECUTABLE_H
#define PAPIRTS_EXECUTABLE_H

#include <stdbool.h>

/* Whether any word of the text, which may be a shell's script, names a program built by GHC. */
bool names_haskell_program(const char *text);

#endif
