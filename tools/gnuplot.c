/* Feeds gnuplot a script, and takes the picture from its output, so that it never sees a path. */
#include "gnuplot.h"

#include "base/file.h"
#include "command.h"
#include "process.h"
#include "scratch.h"

#include <errno.h>
#include <fnmatch.h>
#include <glib.h>
#include <string.h>

enum { WIDTH = 900, WIDTH_OF_SEVERAL = 1200, MAX_HEIGHT = 32000 /* near Cairo's limit */ };

static const char *terminal_for(const char *path) {
  if (fnmatch("*.png", path, FNM_CASEFOLD) == 0)
    return "pngcairo";
  if (fnmatch("*.svg", path, FNM_CASEFOLD) != 0)
    fatal("%s: a plot's name ends in .png or .svg", path);
  return "svg background 'white'";
}

void gnuplot_check(const char *path) {
  terminal_for(path);
  if (!file_check_writable(path))
    fatal("cannot write %s: %s", path, strerror(errno));
}

FILE *gnuplot_begin(const char *path, size_t rows, size_t columns, size_t row_height) {
  /* Okabe and Ito's, which the colour-blind can tell apart. */
  static const char *const colours[] = {"0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9"};
  if (rows == 0)
    fatal("there is nothing to draw in %s", path);
  if (rows > MAX_HEIGHT / row_height)
    fatal("%s would have %zu panels, and %zu fit; choose fewer metrics or programs", path,
          rows * columns, MAX_HEIGHT / row_height * columns);
  FILE *script = scratch_file();
  (void)fprintf(
      script,
      "set encoding utf8\nset terminal %s noenhanced size %d,%zu font 'sans,11'\n"
      "set multiplot layout %zu,%zu\nset border 3 lc '#666666'\nset tics nomirror out scale 0.5\n"
      "set key below Left reverse samplen 2\n",
      terminal_for(path), columns > 1 ? WIDTH_OF_SEVERAL : WIDTH, row_height * rows, rows, columns);
  for (size_t i = 0; i < COUNT_OF(colours); i++)
    (void)fprintf(script, "set linetype %zu lc '#%s'\n", i + 1, colours[i]);
  return script;
}

/* In single quotes, gnuplot expands neither backquotes nor macros. But it misjudges where they end
 * after a doubled apostrophe or a backslash, so those two are joined on by their codes. A
 * control character, which could end the line, becomes a space. gnuplot would copy "&#x" into an
 * SVG as markup, and read "\U+" as a character's code, so an invisible word joiner breaks them up.
 */
void gnuplot_text(FILE *script, const char *text) {
  g_autoptr(GString) quoted = g_string_new("");
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  for (const char *at = valid; *at; at++) {
    if (*at == '\'' || *at == '\\')
      g_string_append_printf(quoted, "'.\"\\%03o\".'", (unsigned)*at);
    else
      g_string_append_c(quoted, (unsigned char)*at < ' ' ? ' ' : *at);
    if (g_str_has_prefix(at, "&#x") || g_str_has_prefix(at, "\\U+"))
      g_string_append(quoted, "\u2060");
  }
  (void)fprintf(script, "'%s'", quoted->str);
}

void gnuplot_tick(FILE *script, const char *text) {
  g_autoptr(GString) format = g_string_new(text);
  g_string_replace(format, "%", "%%", 0);
  gnuplot_text(script, format->str);
}

void gnuplot_end(FILE *script, const char *path) {
  FILE *picture = scratch_file();
  (void)fputs("unset multiplot\n", script);
  rewind(script);
  struct ending ending = process_run(&(struct process){
      .argv = (const char *[]){"gnuplot", "-d", NULL}, .input = script, .output = picture});
  if (ending.kind == ENDING_NOT_STARTED)
    fatal("cannot run gnuplot; install it, on Debian as gnuplot-nox. %s", ending.text);
  if (ending.kind != ENDING_SUCCESS)
    fatal("gnuplot could not draw %s", path);

  g_autoptr(GMappedFile) drawn = g_mapped_file_new_from_fd(fileno(picture), false, NULL);
  if (!drawn ||
      !file_replace(path, g_mapped_file_get_contents(drawn), g_mapped_file_get_length(drawn)))
    fatal("cannot write %s: %s", path, strerror(errno));
  (void)fclose(picture);
  (void)fclose(script);
}
