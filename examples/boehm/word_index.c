/* A C program on the Boehm collector, measured by papirts. It indexes random words in a persistent
 * search tree: each insertion copies a path, and so leaves the old path to the collector.
 *
 *   cc -O2 word_index.c $(pkg-config --cflags --libs papirts-boehm) -o word_index
 *   ./word_index +RTS -sstderr -a1 -RTS */
#include <gc.h>
#include <papirts_boehm.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 200000, WORD_LENGTH = 4 };

struct node {
  struct node *left, *right;
  char word[WORD_LENGTH + 1];
  unsigned occurrences;
};

static struct node *copy_node(const struct node *node) {
  struct node *copy = GC_MALLOC(sizeof *copy);
  if (!copy) {
    fputs("word_index: out of memory\n", stderr);
    exit(EXIT_FAILURE);
  }
  *copy = *node;
  return copy;
}

/* Returns a tree with one more occurrence of the leaf's word; `tree` is unchanged. */
static struct node *insert(struct node *tree, const struct node *leaf, unsigned *distinct) {
  struct node **link = &tree;
  while (*link) {
    struct node *node = *link = copy_node(*link);
    int order = strcmp(leaf->word, node->word);
    if (order == 0) {
      node->occurrences++;
      return tree;
    }
    link = order < 0 ? &node->left : &node->right;
  }
  *link = copy_node(leaf);
  ++*distinct;
  return tree;
}

int main(int argc, char **argv) {
  papirts_boehm_init(&argc, &argv);
  GC_INIT();

  struct node *tree = NULL;
  unsigned distinct = 0;
  uint64_t state = 1;
  for (int i = 0; i < WORDS; i++) {
    struct node leaf = {.occurrences = 1};
    for (int letter = 0; letter < WORD_LENGTH; letter++) {
      state = state * 6364136223846793005U + 1;
      leaf.word[letter] = (char)('a' + (state >> 33) % 26);
    }
    tree = insert(tree, &leaf, &distinct);
  }
  printf("%u distinct words, %lu collections\n", distinct, (unsigned long)GC_get_gc_no());
  return 0;
}
