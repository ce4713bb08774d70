/* Finds the inherited descriptors in /proc: they are the ones without close-on-exec. */
#include "run/inherited.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void inherited_let_go(bool (*is_needed)(int descriptor)) {
  DIR *folder = opendir("/proc/self/fd");
  if (!folder)
    return;
  for (struct dirent *entry; (entry = readdir(folder));) {
    int number = (int)strtol(entry->d_name, NULL, 10);
    if (entry->d_name[0] != '.' && number != STDERR_FILENO && fcntl(number, F_GETFD) == 0 &&
        !is_needed(number))
      close(number);
  }
  closedir(folder);
}
