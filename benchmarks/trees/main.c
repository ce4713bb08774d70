/* Builds and drops N small trees while a large one stays alive, for the collector to mark each
 * time. */
#include <gc/gc.h>
#include <papirts_boehm.h>
#include <stdlib.h>

struct node {
  struct node *children[2];
};

/* A complete tree, whose nodes are numbered as in a heap while it is built. */
static struct node *build(int count) {
  struct node **nodes = GC_MALLOC((size_t)count * sizeof(void *));
  for (int i = count - 1; i >= 0; i--) {
    nodes[i] = GC_MALLOC(sizeof **nodes);
    for (int side = 0; side < 2 && 2 * i + 1 + side < count; side++)
      nodes[i]->children[side] = nodes[2 * i + 1 + side];
  }
  return nodes[0];
}

static long size_of(struct node *root) {
  struct node *pending[64] = {root};
  long size = 0;
  for (int depth = 1; depth > 0; size++) {
    struct node *node = pending[--depth];
    for (int side = 0; side < 2; side++)
      if (node->children[side])
        pending[depth++] = node->children[side];
  }
  return size;
}

int main(int argc, char **argv) {
  papirts_boehm_init(&argc, &argv);
  GC_INIT();
  if (argc != 2)
    return 2;
  struct node *kept = build(200000);
  long nodes = 0;
  for (long trees = strtol(argv[1], NULL, 10); trees > 0; trees--)
    nodes += size_of(build(20000));
  printf("%ld %ld\n", nodes, size_of(kept));
}
