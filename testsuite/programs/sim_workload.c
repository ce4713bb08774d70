/* Ordinary C work for the simulator: sorting, a binary tree, and unaligned copies. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
  struct node *children[2];
  unsigned key;
};

static int compare(const void *left, const void *right) {
  unsigned first = *(const unsigned *)left, second = *(const unsigned *)right;
  return (first > second) - (first < second);
}

static unsigned insert(struct node **place, struct node *node) {
  unsigned depth = 0;
  for (; *place; depth++)
    place = &(*place)->children[node->key > (*place)->key];
  *place = node;
  return depth;
}

int main(int argc, char **argv) {
  size_t count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
  if (count < 100)
    return 2;
  unsigned *keys = calloc(count, sizeof *keys);
  struct node *nodes = calloc(count, sizeof *nodes), *root = NULL;
  if (!keys || !nodes)
    abort();
  unsigned state = 1, depths = 0;
  for (size_t index = 0; index < count; index++) {
    state = state * 1664525 + 1013904223;
    keys[index] = nodes[index].key = state;
    depths += insert(&root, &nodes[index]);
  }
  qsort(keys, count, sizeof *keys, compare);
  for (size_t index = 0; index < count; index++)
    memcpy((char *)nodes + nodes[index].key % count, (char *)keys + index, 1 + index % 200);
  printf("%u %u\n", depths, nodes[1].key);
  free(keys);
  free(nodes);
  return 0;
}
