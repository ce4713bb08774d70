/* A 64-bit digest (FNV-1a) that tells contents apart. It is no defence against a forger. */
#ifndef PAPIRTS_DIGEST_H
#define PAPIRTS_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#define EMPTY_DIGEST 0xcbf29ce484222325ULL

static inline uint64_t digest_add(uint64_t digest, const void *bytes, size_t length) {
  for (size_t i = 0; i < length; i++)
    digest = (digest ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3ULL;
  return digest;
}

/* Writes two hexadecimal digits for each byte, and a NUL. */
static inline void put_hexadecimal(char *text, const void *bytes, size_t length) {
  for (size_t i = 0; i < length; i++) {
    *text++ = "0123456789abcdef"[((const unsigned char *)bytes)[i] >> 4];
    *text++ = "0123456789abcdef"[((const unsigned char *)bytes)[i] & 15];
  }
  *text = '\0';
}

#endif
