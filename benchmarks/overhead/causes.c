/* Loops that each stress one cause of lost time, for the "clock" section of make bench. The two
 * variants of a loop do the same work, one with the cause and one without. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const size_t KIB = 1024, MIB = 1 << 20;
enum { LINE = 64, PAGE = 4096, WORDS_PER_LINE = LINE / 8 };

/* Makes the compiler keep a value in a register, and forget what it knew of it. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
  return *state >> 33;
}

/* Written once, or all of it would be the kernel's one page of zeros. */
static void *filled(size_t bytes) {
  void *memory = aligned_alloc(PAGE, bytes);
  if (!memory)
    exit(1);
  return memset(memory, 1, bytes);
}

static uint64_t branch(bool hard) {
  uint64_t state = 1, sum = 0, mask = hard;
  OPAQUE(mask);
  for (long turn = 0; turn < 6000000; turn++)
    if (next_random(&state) >> 20 & mask) {
      sum += 3;
      OPAQUE(sum);
    }
  return sum;
}

static uint64_t add(uint64_t value) {
  return value + 5;
}
static uint64_t flip(uint64_t value) {
  return value ^ 9;
}
static uint64_t halve(uint64_t value) {
  return value / 2;
}
static uint64_t triple(uint64_t value) {
  return value * 3;
}

static uint64_t calls(bool hard) {
  static uint64_t (*const functions[])(uint64_t) = {add, flip, halve, triple};
  uint64_t state = 1, sum = 0, mask = hard ? 3 : 0;
  OPAQUE(mask);
  for (long turn = 0; turn < 4000000; turn++)
    sum = functions[next_random(&state) >> 20 & mask](sum);
  return sum;
}

/* A kibibyte of straight code: 256 additions of four bytes each, in four chains. */
#define KIB_OF_CODE ".rept 64\nadd $1,%0\nadd $1,%1\nsub $1,%2\nsub $1,%3\n.endr\n"

static uint64_t code(bool hard) {
  uint64_t a = 0, b = 0, c = 0, d = 0;
  for (long kib = 0; kib < 600000; kib += hard ? 96 : 2)
    if (hard)
      __asm__ volatile(".rept 96\n" KIB_OF_CODE ".endr" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    else
      __asm__ volatile(".rept 2\n" KIB_OF_CODE ".endr" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
  return a + b + c + d;
}

static uint64_t copy(bool hard) {
  size_t bytes = hard ? 16 * MIB : 64 * KIB, piece = 64 * KIB;
  OPAQUE(piece);
  char *from = filled(bytes), *to = filled(bytes);
  for (size_t done = 0; done < 400 * MIB; done += piece) {
    memcpy(to + done % bytes, from + done % bytes, piece);
    OPAQUE(to);
  }
  free(from);
  free(to);
  return 0;
}

static uint64_t divide(bool hard) {
  uint64_t value = 1, divisor = 1000003;
  OPAQUE(divisor);
  for (uint64_t turn = 0; turn < 8000000; turn++)
    value = hard ? (value * 31 + turn) % divisor : (value * 31 + turn) & divisor;
  return value;
}

/* A load that is wider than the store before it must wait for that store to reach the cache. */
static uint64_t forward(bool hard) {
  volatile union {
    uint64_t word;
    uint8_t byte;
  } place = {0};
  uint64_t sum = 0;
  for (long turn = 0; turn < 10000000; turn++) {
    if (hard)
      place.byte = (uint8_t)sum;
    else
      place.word = sum;
    sum += place.word + 1;
  }
  return sum;
}

static uint64_t gather(bool hard) {
  size_t count = (hard ? 32 * MIB : 256 * KIB) / 8;
  uint64_t *words = filled(count * 8), state = 1, sum = 0;
  for (long turn = 0; turn < 6000000; turn++)
    sum += words[next_random(&state) & (count - 1)];
  free(words);
  return sum;
}

/* Follows a ring of `count` nodes, a power of two, that lie `spacing` words apart. */
static uint64_t chase(size_t count, size_t spacing, bool shuffled, long steps) {
  uint64_t *words = filled(count * spacing * 8), at = 0;
  /* Such a multiplier and an odd increment visit every node. */
  for (size_t node = 0; node < count; node++)
    words[node * spacing] = ((node * (shuffled ? 1664525 : 1) + 1) & (count - 1)) * spacing;
  while (steps-- > 0)
    at = words[at];
  free(words);
  return at;
}

static uint64_t list(bool hard) {
  return chase(32 * MIB / LINE, WORDS_PER_LINE, hard, 1000000);
}

static uint64_t matrix(bool hard) {
  const size_t side = 1500;
  uint64_t *cells = filled(18 * MIB), sum = 0;
  size_t outer = hard ? 1 : side, inner = hard ? side : 1;
  OPAQUE(inner);
  for (int pass = 0; pass < 5; pass++)
    for (size_t i = 0; i < side; i++)
      for (size_t j = 0; j < side; j++)
        sum += cells[i * outer + j * inner];
  free(cells);
  return sum;
}

static uint64_t multiply(bool hard) {
  uint64_t a = 3, b = 5, c = 7, factor = 11;
  OPAQUE(factor);
  for (long turn = 0; turn < 15000000; turn++)
    if (hard)
      __asm__ volatile("imul %1,%0\nimul %1,%0\nimul %1,%0" : "+r"(a) : "r"(factor));
    else
      __asm__ volatile("imul %3,%0\nimul %3,%1\nimul %3,%2"
                       : "+r"(a), "+r"(b), "+r"(c)
                       : "r"(factor));
  return a + b + c;
}

/* The same number of lines, packed or each on a page of its own. */
static uint64_t pages(bool hard) {
  return chase(4096, (hard ? PAGE + LINE : LINE) / 8, true, 3000000);
}

static uint64_t stream(bool hard) {
  size_t count = (hard ? 32 * MIB : 256 * KIB) / 8;
  uint64_t *words = filled(count * 8);
  for (size_t done = 0; done < 400 * MIB / 8; done += count) {
    for (size_t index = 0; index < count; index += WORDS_PER_LINE / 2)
      words[index] += done;
    OPAQUE(words);
  }
  free(words);
  return 0;
}

static const struct {
  const char *name, *easy, *hard;
  uint64_t (*run)(bool hard);
} loops[] = {
    {"branch", "steady", "random", branch},  {"calls", "steady", "random", calls},
    {"code", "small", "large", code},        {"copy", "small", "large", copy},
    {"divide", "mask", "remainder", divide}, {"forward", "whole", "part", forward},
    {"gather", "small", "large", gather},    {"list", "ordered", "shuffled", list},
    {"matrix", "rows", "columns", matrix},   {"multiply", "apart", "chained", multiply},
    {"pages", "few", "many", pages},         {"stream", "small", "large", stream},
};

/* With no arguments, lists the loops and their variants. */
int main(int argc, char **argv) {
  for (size_t index = 0; index < sizeof loops / sizeof *loops; index++)
    if (argc == 1)
      printf("%s %s %s\n", loops[index].name, loops[index].easy, loops[index].hard);
    else if (argc == 3 && strcmp(argv[1], loops[index].name) == 0)
      return printf("%lu\n", loops[index].run(strcmp(argv[2], loops[index].hard) == 0)) < 0;
  return argc != 1;
}
