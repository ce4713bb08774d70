/* Makes and compares marks. */
#include "base/secret_mark.h"

#include "base/digest.h"
#include "base/message.h"

#include <inttypes.h>
#include <string.h>

enum { BOOT_DIGITS = 8, SEAL_START = SECRET_CHECK_LENGTH + 1 + BOOT_DIGITS + 1 };

static uint64_t rotated(uint64_t value, int bits) {
  return value << bits | value >> (64 - bits);
}

static void mix(uint64_t state[4], int rounds) {
  for (int round = 0; round < rounds; round++) {
    state[0] += state[1];
    state[2] += state[3];
    state[1] = rotated(state[1], 13) ^ state[0];
    state[3] = rotated(state[3], 16) ^ state[2];
    state[0] = rotated(state[0], 32) + state[3];
    state[2] += state[1];
    state[1] = rotated(state[1], 17) ^ state[2];
    state[3] = rotated(state[3], 21) ^ state[0];
    state[2] = rotated(state[2], 32);
  }
}

uint64_t keyed_digest(const uint64_t key[2], const char *bytes, size_t length) {
  uint64_t state[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                       key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
  for (size_t start = 0; start <= length; start += 8) {
    uint64_t block = length - start < 8 ? (uint64_t)(length & 0xff) << 56 : 0;
    for (size_t i = 0; i < 8 && start + i < length; i++)
      block |= (uint64_t)(unsigned char)bytes[start + i] << 8 * i;
    state[3] ^= block;
    mix(state, 2);
    state[0] ^= block;
  }
  state[2] ^= 0xff;
  mix(state, 4);
  return state[0] ^ state[1] ^ state[2] ^ state[3];
}

/* CRC-8, which always changes when one byte does. */
static unsigned check_of(const char *bytes, size_t length) {
  unsigned check = 0xff;
  for (size_t i = 0; i < length; i++) {
    check ^= (unsigned char)bytes[i];
    for (int bit = 0; bit < 8; bit++)
      check = check & 0x80 ? check << 1 ^ 0x12f : check << 1;
  }
  return check;
}

void secret_mark_make(char mark[SECRET_MARK_SIZE], const char *values, size_t length) {
  text_set(mark, SECRET_MARK_SIZE, "%02x", check_of(values, length));
  char boot[40];
  if (!read_small_file("/proc/sys/kernel/random/boot_id", boot, sizeof boot) || strlen(boot) != 36)
    return;
  const uint64_t key[2] = {digest_add(EMPTY_DIGEST, boot, 18),
                           digest_add(EMPTY_DIGEST, boot + 18, 18)};
  text_append(mark, SECRET_MARK_SIZE, "-%08" PRIx32 "-%016" PRIx64,
              (uint32_t)keyed_digest(key, "", 0), keyed_digest(key, values, length));
}

bool secret_marks_differ(const char *one, const char *other) {
  bool of_one_boot = strncmp(one, other, SEAL_START) == 0;
  return of_one_boot ? strcmp(one, other) != 0 : strncmp(one, other, SECRET_CHECK_LENGTH) != 0;
}
