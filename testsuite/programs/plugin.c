/* A plugin that starts papirts from the static library, and leaves it running. */
#include <papirts.h>

void plugin_start(void);
void plugin_start(void) {
  papirts_init(NULL, NULL, NULL);
  papirts_gc_begin();
  papirts_gc_end(NULL);
}
