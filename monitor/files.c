/* Names the files as the program would have. */
#include "files.h"

#include "monitor.h"
#include "report/json_text.h"
#include "report/output.h"
#include "tally/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static int folder_error;

/* A program may run in a folder that is closed to its user. Only relative names need it. */
void files_enter_folder(void) {
  folder_error = chdir(journal->folder) == 0 ? 0 : errno;
}

bool output_open(struct output *output, const char *pattern) {
  static struct report names;
  char error[REASON_SIZE];
  identify_machine(&names);
  names.program.name = journal->program;
  names.program.pid = journal->pid;
  if (!output_path(output->path, pattern, &names, error)) {
    warn_of_lost_file(pattern, error);
    return false;
  }
  errno = folder_error;
  int descriptor =
      folder_error && output->path[0] != '/' ? -1 : file_begin(&output->replacement, output->path);
  if (descriptor >= 0)
    fcntl(descriptor, F_SETFL, O_APPEND); /* unlike the program, we may wait for a pipe */
  output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
  if (!output->stream)
    warn_of_lost_file(output->path, strerror(errno));
  return output->stream;
}

void output_close(struct output *output, bool keep) {
  if (keep &&
      (fflush(output->stream) != 0 || ferror(output->stream) || !file_keep(&output->replacement)))
    warn_of_lost_file(output->path, strerror(errno));
  (void)fclose(output->stream);
  output->stream = NULL;
}

char *quoted(const char *text) {
  json_t *string = json_text(text);
  char *spelt = allocated(json_dumps(string, JSON_ENCODE_ANY));
  json_decref(string);
  return spelt;
}
