/* Searches and edits `environ`. */
#include "base/environment.h"

#include "base/message.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

char **environment_entry(const char *name) {
  for (char **entry = environ; entry && *entry; entry++)
    if (starts_with(*entry, name) && (*entry)[strlen(name)] == '=')
      return entry;
  return NULL;
}

char *environment_value(const char *name) {
  char **entry = environment_entry(name);
  return entry ? *entry + strlen(name) + 1 : NULL;
}

void environment_remove(char **entry) {
  for (; entry && *entry; entry++)
    entry[0] = entry[1];
}

bool libc_has_started(void) {
  return program_invocation_name && program_invocation_name[0];
}
