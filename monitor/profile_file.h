/* The file of --papi-profile. */
#ifndef PAPIRTS_MONITOR_PROFILE_FILE_H
#define PAPIRTS_MONITOR_PROFILE_FILE_H

/* Folded stacks; or speedscope's format, if the file's name ends in .json. */
void profile_file_write(void);

#endif
