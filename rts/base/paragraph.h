/* Text folded to the width of all our output. */
#ifndef PAPIRTS_PARAGRAPH_H
#define PAPIRTS_PARAGRAPH_H

#include <stdio.h>

enum { PAGE_WIDTH = 100 };

/* Prints the words of `text` and a newline. The cursor is at `column`; further lines are indented
 * by `indent`. */
void paragraph_print(FILE *stream, int column, int indent, const char *text);

/* A paragraph under the summary's tables. */
void print_note(FILE *stream, const char *text);

/* An entry of a help text: the term, then its explanation in a column of its own. */
void definition_print(FILE *stream, const char *term, const char *text);

#endif
