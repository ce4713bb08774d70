/* Reads cache misses, stalls and context switches around some code. There is no collector.
 *
 *     cc -O2 read_counts.c $(pkg-config --cflags --libs papirts) -o read_counts
 */
#include <inttypes.h>
#include <papirts.h>
#include <unistd.h>

/* Writes to 65,536 cache lines, and sleeps 10 times. */
static void work(void) {
  static volatile char lines[65536][64];
  for (int line = 0; line < 65536; line++)
    lines[line][0] = 1;
  for (int nap = 0; nap < 10; nap++)
    usleep(1000);
}

int main(int argc, char **argv) {
  papirts_config config = {.size = sizeof config,
                           .options = PAPIRTS_QUIET | PAPIRTS_MAY_EXIT | PAPIRTS_MAY_RESTART,
                           .flags = "-a+l1d-misses -a+stalls-backend -a+context-switches"};
  papirts_init(&argc, &argv, &config);

  papirts_reading *before = papirts_read_thread();
  work();
  papirts_reading *after = papirts_read_thread();

  const char *const statuses[] = {"exact", "scaled", "partial", "simulated"};
  const char *event;
  for (size_t i = 0; (event = papirts_event_name(i)); i++) {
    papirts_count count = papirts_count_between(before, after, event, PAPIRTS_ALL_PHASES);
    if (count.status == PAPIRTS_UNAVAILABLE)
      printf("%-18s unavailable\n", event);
    else
      printf("%-18s %" PRIu64 " %s\n", event, count.value, statuses[count.status]);
  }
  papirts_reading_free(before);
  papirts_reading_free(after);
}
