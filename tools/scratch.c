/* Makes temporary files. The C library's tmpfile would ignore TMPDIR. */
#include "scratch.h"

#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

FILE *scratch_file(void) {
  g_autofree char *path = g_build_filename(g_get_tmp_dir(), "papirts-XXXXXX", NULL);
  int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
  if (descriptor >= 0)
    unlink(path);
  else
    descriptor = memfd_create("papirts", MFD_CLOEXEC);
  FILE *file = descriptor >= 0 ? fdopen(descriptor, "w+") : NULL;
  if (!file)
    fatal("cannot make a temporary file: %s", g_strerror(errno));
  return file;
}
