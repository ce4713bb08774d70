/* Splitting a text into words as the shell does, with its variables and patterns, but running
 * nothing. The caller frees the words with g_strfreev. */
#ifndef PAPIRTS_BENCH_WORDS_H
#define PAPIRTS_BENCH_WORDS_H

/* NULL if the text is more than a simple command: a pipeline, say, or a redirection. */
char **words_split(const char *text);

/* The same, with patterns matched in that folder. Such a text ends the command. */
char **words_split_in(const char *folder, const char *text);

#endif
