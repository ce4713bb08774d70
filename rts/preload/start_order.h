/* The two moments at which the preloaded library starts. */
#ifndef PAPIRTS_START_ORDER_H
#define PAPIRTS_START_ORDER_H

/* Before any constructor, even the C library's: nothing may be loaded with dlopen yet. */
void preload_restart(void);

/* After the constructors of the libraries, and before those of the executable. */
void preload_start(char **argv);

#endif
