/* A mark on a process that exec takes off and death does not. By it the launcher knows whether the
 * counts in an area are those of the last program that the process became. */
#ifndef PAPIRTS_EXEC_MARK_H
#define PAPIRTS_EXEC_MARK_H

#include <stdbool.h>

/* The mark is a handler for the signal that glibc keeps for pthread_cancel. A program can neither
 * see nor change it through libc, and libc puts its own in place before it sends that signal. */
enum { EXEC_MARK_SIGNAL = 32 };

/* Returns whether the process has the mark. If the signal was ignored, the mark makes its children
 * lose that. */
bool exec_mark_set(bool even_if_ignored);

#endif
