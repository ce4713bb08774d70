/* Feeds gnuplot a script, and takes the picture from its output, so that it never sees a path. */
#include "gnuplot.h"

#include "command.h"
#include "report/file.h"

#include <errno.h>
#include <fnmatch.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_PANELS = 60, WIDTH = 900, PANEL_HEIGHT = 420 };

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

FILE *gnuplot_begin(const char *path, size_t panels) {
  if (panels == 0 || panels > MAX_PANELS)
    fatal("a plot has 1 to %d panels, and this would have %zu", MAX_PANELS, panels);
  FILE *script = need(tmpfile());
  (void)fprintf(script,
                "set encoding utf8\nset terminal %s noenhanced size %d,%zu font 'sans,11'\nset "
                "multiplot layout %zu,1\nset grid ytics\n",
                terminal_for(path), WIDTH, PANEL_HEIGHT * panels, panels);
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
