/* A signal does not say whether it was sent to the launcher alone, or to its process group and so
 * to the program too. The witness is an idle process in that group, which can be asked. */
#ifndef PAPIRTS_WITNESS_H
#define PAPIRTS_WITNESS_H

#include <signal.h>
#include <stdbool.h>

struct witness {
  pid_t pid; /* 0 if none could be started */
  int socket;
};

/* Call it with every signal blocked. `program` is the end of the launcher's own argv. */
void witness_start(struct witness *witness, char **program);

/* For a signal that the launcher has taken: whether the witness got it too, from the same sender.
 * Copies of it that are pending in the launcher are taken as well, as the kernel would merge them.
 * Without a witness, only the terminal's signals are known to have gone to the group. */
bool witness_got_too(struct witness *witness, const siginfo_t *sent);

void witness_dismiss(struct witness *witness);

#endif
