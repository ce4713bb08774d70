/* What the files of the GHC host share. The host stands between the object files of GHC's static
 * RTS by the linker's --wrap: link.sh wraps every function for which it finds a __wrap_ here. */
#ifndef PAPIRTS_GHC_HOST_H
#define PAPIRTS_GHC_HOST_H

#include "Rts.h"

#include <papirts.h>
#include <stdbool.h>

/* Declares GHC's function as REAL(name), and opens the definition of the one that its callers get.
 * The RTS keeps its own types to itself, so pointers to them are void pointers here. */
#define WRAP(result, name, ...)                                                                    \
  result __real_##name(__VA_ARGS__);                                                               \
  result __wrap_##name(__VA_ARGS__);                                                               \
  result __wrap_##name(__VA_ARGS__)
#define REAL(name) __real_##name

/* Whether this thread has set out to stop the world, and no collection has followed yet. */
extern _Thread_local bool papirts_ghc_syncing;

/* Set by link.sh. */
#ifndef PAPIRTS_GHC_GENERATES_MAIN
#define PAPIRTS_GHC_GENERATES_MAIN 0
#endif

/* The options of papirts_config that follow from the program's -rtsopts policy. */
unsigned papirts_ghc_options(const RtsConfig *config);

/* Does not return if main was called only to learn its configuration. */
void papirts_ghc_answer_if_asked(const RtsConfig *config);

/* Asks GHC, through its configuration, to tell us of each collection's end. */
void papirts_ghc_watch_collections(RtsConfig *config);

void papirts_ghc_note_settings(void);

/* Where GHC's -s summary goes, or NULL if that is stderr or nowhere. */
FILE *papirts_ghc_summary_stream(void);

/* The flags of -with-rtsopts (which may be NULL) and GHCRTS, in GHC's order. The caller frees. */
char *papirts_ghc_gather_flags(const char *linked, bool with_environment);

/* A copy of `flags` for GHC, with ours blanked out. The caller frees. */
char *papirts_ghc_without_our_flags(const char *flags);

/* A copy of the arguments, with each -sstderr among the RTS's flags spelt -s. Never freed. */
char **papirts_ghc_with_safe_spelling(int argc, char **argv);

/* Between these two, GHCRTS holds none of our flags, and has those of papirts bench --rts. */
void papirts_ghc_mask_environment(void);
void papirts_ghc_unmask_environment(void);

#endif
