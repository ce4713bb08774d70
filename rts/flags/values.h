/* The values that a flag or an option takes, as the shell's completion offers them. A table's row
 * has one of these kinds, or its choices separated by spaces, or NULL if nothing can be offered. */
#ifndef PAPIRTS_VALUES_H
#define PAPIRTS_VALUES_H

#define ANY_FILE "<file>"
#define ANY_FOLDER "<folder>"
#define ANY_EVENT "<event>"
#define ANY_FLAG "<flag>"

#endif
