/* Drawing with gnuplot. A failure ends the command. */
#ifndef PAPIRTS_GNUPLOT_H
#define PAPIRTS_GNUPLOT_H

#include <stdio.h>

/* Refuses a path that is not *.png or *.svg, or cannot be written. */
void gnuplot_check(const char *path);

/* Starts a script for a picture of panels, which fill it row by row; the height is in pixels. */
FILE *gnuplot_begin(const char *path, size_t rows, size_t columns, size_t row_height);

/* Runs the script and puts the picture in place. */
void gnuplot_end(FILE *script, const char *path);

/* Writes a text as a string expression that gnuplot takes literally. A tick's label is also a
 * format. */
void gnuplot_text(FILE *script, const char *text);
void gnuplot_tick(FILE *script, const char *text);

#endif
