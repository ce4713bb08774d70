/* A preload for the monitor. It holds it up after its first listing of threads, until awkward.c has
 * started one more. The two meet at the named pipes "listed" and "started". */
#include <dirent.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's is reserved. */
int closedir(DIR *folder) {
  static bool has_waited;
  if (!has_waited) {
    (void)fclose(fopen("listed", "w"));
    (void)fclose(fopen("started", "r"));
  }
  has_waited = true;
  return ((__typeof__(&closedir))dlsym(RTLD_NEXT, "closedir"))(folder);
}
