/* The environment, read and changed in `environ` itself. A program may have its own getenv and
 * unsetenv, and those of bash do nothing before its main. */
#ifndef PAPIRTS_ENVIRONMENT_H
#define PAPIRTS_ENVIRONMENT_H

#include <stdbool.h>

/* The place of NAME=VALUE, and the VALUE. Both are NULL if the variable is not set. */
char **environment_entry(const char *name);
char *environment_value(const char *name);

/* Does nothing with NULL. */
void environment_remove(char **entry);

/* False in what runs before the C library's own constructor. There, dlopen would start that library
 * without the program's arguments. */
bool libc_has_started(void);

#endif
