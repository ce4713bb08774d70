/* Finds the inherited descriptors in /proc: they are the ones without close-on-exec. */
#include "run/inherited.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* One that was taken before papirts was executed. The program does not inherit it, and closing any
 * descriptor of the file would release it. */
static bool has_our_record_lock(int descriptor) {
  struct flock lock = {.l_type = F_WRLCK};
  return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_pid == getpid();
}

void inherited_let_go(bool (*is_needed)(int descriptor)) {
  DIR *folder = opendir("/proc/self/fd");
  if (!folder)
    return;
  for (struct dirent *entry; (entry = readdir(folder));) {
    int number = (int)strtol(entry->d_name, NULL, 10);
    if (entry->d_name[0] != '.' && number != STDERR_FILENO && fcntl(number, F_GETFD) == 0 &&
        !is_needed(number) && !has_our_record_lock(number))
      close(number);
  }
  closedir(folder);
}
