/* How papirts bench gives the flags of --rts to a Haskell program that plain ghc linked. */
#ifndef PAPIRTS_GHCRTS_H
#define PAPIRTS_GHCRTS_H

/* The flags. Our host for GHC reads them too, in rts/hosts/ghc/flags.c. GHCRTS itself would reach
 * the program's children, and a Haskell program without -rtsopts stops at most flags. */
#define ADDED_FLAGS_VARIABLE "PAPIRTS_GHCRTS"

/* Names a file. The process that takes the flags writes to it the inode of its stderr, and then its
 * arguments. Each ends with a NUL. */
#define RECEIPT_VARIABLE "PAPIRTS_GHCRTS_RECEIPT"

#endif
