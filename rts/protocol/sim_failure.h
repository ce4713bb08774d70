/* How the simulator says that it, and not the program, is why a process ended. It appends a record
 * to the memory file that LAUNCH_VARIABLE names, which needs no help from the process and works
 * from its first instruction. Without a launcher it prints the message itself. The simulator has
 * no libc, so this file includes nothing. */
#ifndef PAPIRTS_SIM_FAILURE_H
#define PAPIRTS_SIM_FAILURE_H

/* As env and timeout do, when the failure is their own. */
enum { EXIT_SIMULATOR_FAILED = 125 };

/* What /proc calls the launcher's file. Nothing is appended to any other. */
#define LAUNCH_FILE_LINK "/memfd:papirts (deleted)"

struct sim_failure {
  int pid;
  char message[508];
};

#endif
