/* The smallest user of an installed papirts: it walks more memory than L1 holds in one collection.
 */
#include <papirts.h>

enum { LINES = 4096, LINE_BYTES = 64 };

static volatile char memory[LINES][LINE_BYTES];

int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART};
  papirts_init(&argc, &argv, &config);
  papirts_gc_begin();
  for (int i = 0; i < LINES; i++)
    memory[i][0] = 1;
  papirts_gc_end(NULL);
  papirts_finish();
  return 0;
}
