/* Text folded to the width of all our output. */
#ifndef PAPIRTS_PARAGRAPH_H
#define PAPIRTS_PARAGRAPH_H

#include <stdio.h>

enum { PAGE_WIDTH = 100 };

/* Prints the words of `text` and a newline. The cursor is at `column`; further lines are indented
 * by `indent`. */
void paragraph_print(FILE *stream, int column, int indent, const char *text);

#endif
