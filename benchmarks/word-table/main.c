/* Pointer chasing: counts the distinct squares of the numbers below N modulo a prime, as strings in
 * a chained hash table. Most of the strings are garbage at once. */
#include <gc/gc.h>
#include <papirts_boehm.h>
#include <stdlib.h>
#include <string.h>

enum { PRIME = 200003, BUCKETS = 1 << 15, WORD_SIZE = 24 };

struct entry {
  struct entry *next;
  const char *word;
};

static int add(struct entry **buckets, const char *word) {
  unsigned hash = 0;
  for (const char *letter = word; *letter; letter++)
    hash = hash * 131 + (unsigned char)*letter;
  struct entry **link = &buckets[hash % BUCKETS];
  for (; *link; link = &(*link)->next)
    if (strcmp((*link)->word, word) == 0)
      return 0;
  *link = GC_MALLOC(sizeof **link);
  (*link)->word = word;
  return 1;
}

int main(int argc, char **argv) {
  papirts_boehm_init(&argc, &argv);
  GC_INIT();
  if (argc != 2)
    return 2;
  struct entry **buckets = GC_MALLOC(BUCKETS * sizeof(void *));
  long distinct = 0;
  for (long n = strtol(argv[1], NULL, 10) - 1; n >= 0; n--) {
    char *word = GC_MALLOC_ATOMIC(WORD_SIZE);
    (void)snprintf(word, WORD_SIZE, "%ld", n * n % PRIME);
    distinct += add(buckets, word);
  }
  printf("%ld\n", distinct);
}
