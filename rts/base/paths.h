/* Where the installed parts of papirts are. */
#ifndef PAPIRTS_PATHS_H
#define PAPIRTS_PATHS_H

/* The folder of the simulator and the hosts: $PAPIRTS_LIBEXEC, or else where the build put them. */
const char *libexec_folder(void);

#endif
