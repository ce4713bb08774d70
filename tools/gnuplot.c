/* Feeds gnuplot a script, and takes the picture from its output, so that it never sees a path. */
#include "gnuplot.h"

#include "base/file.h"
#include "command.h"

#include <errno.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = 900, MAX_HEIGHT = 32000 /* near Cairo's limit */ };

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

FILE *gnuplot_begin(const char *path, size_t panels, size_t panel_height) {
  /* Okabe and Ito's, which the colour-blind can tell apart. */
  static const char *const colours[] = {"0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9"};
  if (panels == 0)
    fatal("there is nothing to draw in %s", path);
  if (panels > MAX_HEIGHT / panel_height)
    fatal("%s would have %zu panels, and %zu fit; choose fewer metrics or programs", path, panels,
          MAX_HEIGHT / panel_height);
  FILE *script = need(tmpfile());
  (void)fprintf(
      script,
      "set encoding utf8\nset terminal %s noenhanced size %d,%zu font 'sans,11'\n"
      "set multiplot layout %zu,1\nset border 3 lc '#666666'\nset tics nomirror out scale 0.5\n"
      "set key below Left reverse samplen 2\n",
      terminal_for(path), WIDTH, panel_height * panels, panels);
  for (size_t i = 0; i < COUNT_OF(colours); i++)
    (void)fprintf(script, "set linetype %zu lc '#%s'\n", i + 1, colours[i]);
  return script;
}

/* In single quotes, gnuplot expands neither backquotes nor macros. */
static void quote(FILE *script, const char *text, const char *doubled) {
  (void)fputc('\'', script);
  for (; *text; text++)
    for (int times = strchr(doubled, *text) ? 2 : 1; times > 0; times--)
      (void)fputc((unsigned char)*text < ' ' ? ' ' : *text, script);
  (void)fputc('\'', script);
}

void gnuplot_text(FILE *script, const char *text) {
  quote(script, text, "'");
}

void gnuplot_tick(FILE *script, const char *text) {
  quote(script, text, "'%");
}

void gnuplot_end(FILE *script, const char *path) {
  FILE *picture = need(tmpfile());
  (void)fputs("unset multiplot\n", script);
  rewind(script);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
  pid_t child = 0;
  int status = 0, error = posix_spawnp(&child, "gnuplot", &actions, NULL,
                                       (char *[]){"gnuplot", "-d", NULL}, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error)
    fatal("cannot run gnuplot (%s); install it, on Debian as gnuplot-nox", strerror(error));
  if (waitpid(child, &status, 0) < 0 || status != 0)
    fatal("gnuplot could not draw %s", path);

  size_t size = (size_t)lseek(fileno(picture), 0, SEEK_END);
  char *bytes = need(malloc(size + 1));
  if (pread(fileno(picture), bytes, size, 0) != (ssize_t)size || !file_replace(path, bytes, size))
    fatal("cannot write %s: %s", path, strerror(errno));
  free(bytes);
  (void)fclose(picture);
  (void)fclose(script);
}
