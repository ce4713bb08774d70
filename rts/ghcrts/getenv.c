/* The library that gives the flags of papirts bench --rts to a Haskell program that plain ghc
 * linked. When the measured process first asks for GHCRTS, which its runtime does as it starts, the
 * answer includes them. The variable itself never holds them, so no child inherits them. */
#include "protocol/ghcrts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAUNCHER_VARIABLE "PAPIRTS_GHCRTS_LAUNCHER"

static char **arguments;

static char *look_up(const char *name) {
  size_t length = strlen(name);
  for (char **entry = environ; entry && *entry; entry++)
    if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
      return *entry + length + 1;
  return NULL;
}

/* The first process to load us is papirts run. The measured one is its child, through any exec. */
__attribute__((constructor)) static void start(int argc, char **argv) {
  (void)argc;
  arguments = argv;
  char pid[24];
  (void)snprintf(pid, sizeof pid, "%d", getpid());
  setenv(LAUNCHER_VARIABLE, pid, 0);
}

static void write_receipt(const char *path) {
  FILE *receipt = fopen(path, "we");
  if (!receipt)
    return;
  struct stat errors = {0};
  (void)fstat(STDERR_FILENO, &errors);
  (void)fprintf(receipt, "%llu%c", (unsigned long long)errors.st_ino, '\0');
  for (char **word = arguments; word && *word; word++)
    (void)fprintf(receipt, "%s%c", *word, '\0');
  (void)fclose(receipt);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
__attribute__((visibility("default"))) char *getenv(const char *name) {
  char *value = look_up(name);
  if (strcmp(name, "GHCRTS") != 0)
    return value;
  const char *added = look_up(ADDED_FLAGS_VARIABLE), *launcher = look_up(LAUNCHER_VARIABLE),
             *receipt = look_up(RECEIPT_VARIABLE);
  static char *flags;
  if (!added || !receipt || !launcher || strtol(launcher, NULL, 10) != getppid() ||
      asprintf(&flags, "%s %s", value ? value : "", added) < 0)
    return value;
  write_receipt(receipt);
  unsetenv(ADDED_FLAGS_VARIABLE);
  return flags;
}
