/* A mark tells runs with different secrets apart, and does not let its reader test guesses.
 *
 * Whatever two strangers can compare, a guesser can compare too. So a mark has two parts. The check
 * is the same on every machine, and so short that one wrong guess in 256 fits it. The seal is long,
 * but needs a key that is never stored: the random id that Linux makes at each boot. */
#ifndef PAPIRTS_SECRET_MARK_H
#define PAPIRTS_SECRET_MARK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In hexadecimal: CHECK-BOOT-SEAL, or only CHECK where the boot's id cannot be read. */
enum { SECRET_CHECK_LENGTH = 2, SECRET_MARK_SIZE = 32 };

void secret_mark_make(char mark[SECRET_MARK_SIZE], const char *values, size_t length);

/* Whether they are known to come from different secrets. A run without any has an empty mark. */
bool secret_marks_differ(const char *one, const char *other);

/* SipHash-2-4, by Aumasson and Bernstein. */
uint64_t keyed_digest(const uint64_t key[2], const char *bytes, size_t length);

#endif
