/* Which code a process runs: its executable and its libraries, each with an identity. */
#ifndef PAPIRTS_CODE_FILES_H
#define PAPIRTS_CODE_FILES_H

#include "protocol/run_facts.h"

/* These look at the calling process, and give a file the build ID that is in its memory. The second
 * keeps the libraries that `facts` has already. */
void code_observe_executable(struct code_file *executable);
void code_observe_libraries(struct run_facts *facts);

/* Gives each file without a build ID a digest of its contents. That reads the whole file, and so is
 * left until the counting is over. */
void code_complete_identities(struct run_facts *facts);

#endif
