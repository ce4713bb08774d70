/* Makes temporary files. The C library's tmpfile would ignore TMPDIR. */
#include "scratch.h"

#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

FILE *scratch_file(void) {
  int descriptor = open(g_get_tmp_dir(), O_RDWR | O_TMPFILE | O_CLOEXEC, 0600);
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "papirts-XXXXXX", NULL);
  if (descriptor < 0 && (descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600)) >= 0)
    unlink(path);
  if (descriptor < 0)
    descriptor = memfd_create("papirts", MFD_CLOEXEC);
  FILE *file = descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
  if (!file)
    fatal("cannot make a temporary file: %s", g_strerror(errno));
  return file;
}
