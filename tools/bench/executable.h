/* The files that a command's words would start. */
#ifndef PAPIRTS_EXECUTABLE_H
#define PAPIRTS_EXECUTABLE_H

#include <stdbool.h>

/* By PATH, unless the word has a slash. NULL if there is none. The caller frees. */
char *executable_find(const char *word);

/* Whether any word of the text, which may be a shell's script, names a program built by GHC. */
bool names_haskell_program(const char *text);

#endif
