/* The analysis of calibration: on recorded timings, against the vendor's figures for that core, and
 * on timings made from the figures of other cores. Nothing is timed here. */
#include "unit.h"

#include "recorded_timings.h"

#include "base/message.h"
#include "calibrate/analysis.h"

#include <string.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static char error[REASON_SIZE];

/* By way of the file, which holds the result to every rule of a machine. */
static struct machine_description analysed(const struct timings *timings) {
  struct machine_description found, stored;
  char text[MACHINE_TEXT_SIZE];
  assert_true(timings_analyse(timings, &found, error));
  machine_format_file(&found, text);
  if (!machine_parse_file(&stored, text, error))
    fail_msg("%s", error);
  assert_memory_equal(&stored.machine, &found.machine, sizeof found.machine);
  assert_memory_equal(stored.caches, found.caches, sizeof found.caches);
  return stored;
}

static void a_busy_ice_lake_has_intels_figures(void **state) {
  (void)state;
  struct machine_description found = analysed(&ice_lake);
  assert_int_equal(found.caches[0].bytes, 48 * KIB);
  assert_int_equal(found.caches[0].ways, 12);
  assert_in_range(found.caches[1].bytes, 1024 * KIB, 1280 * KIB);
  assert_in_range(found.caches[2].bytes, 4 * MIB, 16 * MIB); /* of 48, which are shared */
  assert_int_equal(found.machine.l1_latency, 5);
  assert_int_equal(found.machine.l2_latency, 14);
  assert_int_equal(found.machine.width, 5);
  assert_in_range(found.machine.window, 352 - WINDOW_STEP, 352 + WINDOW_STEP);
  assert_int_equal(found.machine.tlb1_entries, 64);
  assert_int_equal(found.machine.tlb2_entries, 2048);
  assert_int_equal(found.machine.tlb2_latency, 7);
  assert_in_range(found.machine.misses_in_flight, 10, 16);
  assert_in_range(found.machine.misprediction_cycles, 14, 20);
}

struct core {
  double megahertz, width, window, bytes[3], latencies[4], tlb_entries[2];
  bool has_huge_pages;
};

static const struct core cores[] = {
    /* Skylake, for desktops and for servers */
    {4000, 4, 224, {32 * KIB, 256 * KIB, 8 * MIB}, {4, 12, 42, 250}, {64, 1536}, true},
    {2500, 4, 224, {32 * KIB, MIB, 12 * MIB}, {4, 14, 70, 260}, {64, 1536}, false},
    /* Zen 3 to 5 */
    {3500, 6, 256, {32 * KIB, 512 * KIB, 32 * MIB}, {4, 12, 48, 380}, {64, 2048}, false},
    {3700, 6, 320, {32 * KIB, MIB, 32 * MIB}, {4, 14, 50, 420}, {72, 3072}, true},
    {4100, 8, 448, {48 * KIB, MIB, 8 * MIB}, {4, 14, 55, 480}, {96, 4096}, false}};

enum { TLB_HIT = 7, WALK = 80 };

/* Past its size a level keeps less and less, as one does that is not quite least-recently-used. */
static double missing(double used, double size) {
  return used <= size ? 0 : 1 - (size / used) * (size / used) * (size / used);
}

static double load_cycles(const struct core *core, double lines, double pages) {
  double cycles = core->latencies[0] + TLB_HIT * missing(pages, core->tlb_entries[0]) +
                  (WALK - TLB_HIT) * missing(pages, core->tlb_entries[1]);
  for (int level = 0; level < 3; level++)
    cycles += (core->latencies[level + 1] - core->latencies[level]) *
              missing(lines * LINE_BYTES, core->bytes[level]);
  return cycles;
}

static struct timings timings_of(const struct core *core, size_t noise_percent, unsigned *seed) {
  double cycle = 1000 / core->megahertz, memory = core->latencies[3] * cycle;
  struct timings timings = {.addition = cycle,
                            .multiplication = 3 * cycle,
                            .instruction = 1.03 * cycle / core->width,
                            .steady_branch = cycle,
                            .random_branch = 9 * cycle,
                            .streamed_line = 10 * cycle,
                            .overlapped_miss = memory / 12};
  for (int point = 0; point < DENSE_POINTS; point++) {
    double lines = (double)lines_at(point), pages = core->has_huge_pages ? 0 : lines, noisy[3];
    for (int curve = 0; curve < 3; curve++)
      noisy[curve] = cycle * (1 + random_below(seed, noise_percent + 1) / 100.0);
    timings.dense[point] = noisy[0] * load_cycles(core, lines, pages / 64);
    if (point < SPARSE_POINTS)
      timings.sparse[point] = noisy[1] * load_cycles(core, lines, pages);
    if (point < SMALL_PAGE_POINTS)
      timings.small_pages[point] = noisy[2] * load_cycles(core, lines, lines);
  }
  for (int point = 0; point < WINDOW_POINTS; point++) {
    double gap = (point + 1) * WINDOW_STEP;
    timings.spaced_misses[point] =
        (gap < core->window ? 1 : 2) * memory + gap / core->width * cycle;
  }
  return timings;
}

static void assert_near(unsigned long long found, double truth, double share) {
  if ((double)found < truth * (1 - share) || (double)found > truth * (1 + share))
    fail_msg("found %llu for %g", found, truth);
}

static void a_crowded_last_level_keeps_a_line_for_a_lap_of_the_longest_chase(void **state) {
  (void)state;
  unsigned seed = test_seed();
  struct core crowded = cores[3];
  struct timings timings = timings_of(&crowded, 0, &seed);
  crowded.bytes[2] = 4 * MIB;
  memcpy(timings.kept, timings_of(&crowded, 0, &seed).dense, sizeof timings.kept);
  /* A lap of 4 to 6 MiB, at between the two latencies. */
  assert_in_range(analysed(&timings).machine.llc_keep_cycles, 4 * MIB / 64 * 50,
                  6 * MIB / 64 * 420);
  memcpy(timings.kept, timings.dense, sizeof timings.kept);
  assert_int_equal(analysed(&timings).machine.llc_keep_cycles, 0);
}

static void a_stream_loses_at_each_page_what_its_lines_lose_together(void **state) {
  (void)state;
  unsigned seed = test_seed();
  struct timings timings = timings_of(&cores[0], 0, &seed);
  timings.paced_cached_line = 40 * timings.addition;
  timings.paced_line = 45 * timings.addition;
  assert_int_equal(analysed(&timings).machine.page_start_cycles, 5 * 64);
}

static void other_cores_are_found_with_and_without_huge_pages(void **state) {
  (void)state;
  unsigned seed = test_seed();
  for (size_t turn = 0; turn < 20 * COUNT_OF(cores); turn++) {
    const struct core *core = &cores[turn % COUNT_OF(cores)];
    struct timings timings = timings_of(core, 4, &seed);
    struct machine_description found = analysed(&timings);
    for (int level = 0; level < 3; level++)
      assert_near(found.caches[level].bytes, core->bytes[level], 0.26);
    assert_near(found.machine.l1_latency, core->latencies[0], 0);
    assert_near(found.machine.l2_latency, core->latencies[1], 0.1);
    assert_near(found.machine.llc_latency, core->latencies[2], 0.15);
    assert_near(found.machine.memory_latency, core->latencies[3], 0.1);
    assert_near(found.machine.tlb1_entries, core->tlb_entries[0], 0.2);
    assert_near(found.machine.tlb2_entries, core->tlb_entries[1], 0.2);
    assert_near(found.machine.walk_latency, WALK, 0.15);
    assert_near(found.machine.clock_mhz, core->megahertz, 0);
    assert_near(found.machine.width, core->width, 0);
    assert_near(found.machine.window, core->window, 0.1);
    assert_int_equal(found.machine.misprediction_cycles, 16);
    assert_int_equal(found.machine.memory_line_cycles, 10);
  }
}

static void heavy_noise_still_gives_a_valid_machine(void **state) {
  (void)state;
  unsigned seed = test_seed();
  for (size_t turn = 0; turn < 100 * COUNT_OF(cores); turn++) {
    struct timings timings = timings_of(&cores[turn % COUNT_OF(cores)], 30, &seed);
    analysed(&timings);
  }
}

static void a_last_level_that_neighbours_fill_adds_no_room(void **state) {
  (void)state;
  struct core core = cores[3];
  core.latencies[2] = core.latencies[3];
  struct timings timings = timings_of(&core, 4, &(unsigned){test_seed()});
  struct machine_description found = analysed(&timings);
  assert_int_equal(found.caches[2].bytes, found.caches[1].bytes);
}

static void timings_of_no_cpu_are_refused(void **state) {
  (void)state;
  struct machine_description found;
  assert_false(timings_analyse(&(struct timings){0}, &found, error));
  assert_non_null(strstr(error, "too coarse"));
  struct core flat = {1000, 1, 32, {KIB, KIB, KIB}, {9, 9, 9, 9}, {64, 64}, true};
  struct timings timings = timings_of(&flat, 0, &(unsigned){1});
  assert_false(timings_analyse(&timings, &found, error));
  assert_non_null(strstr(error, "no levels of cache"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_busy_ice_lake_has_intels_figures),
      cmocka_unit_test(a_crowded_last_level_keeps_a_line_for_a_lap_of_the_longest_chase),
      cmocka_unit_test(a_stream_loses_at_each_page_what_its_lines_lose_together),
      cmocka_unit_test(other_cores_are_found_with_and_without_huge_pages),
      cmocka_unit_test(heavy_noise_still_gives_a_valid_machine),
      cmocka_unit_test(a_last_level_that_neighbours_fill_adds_no_room),
      cmocka_unit_test(timings_of_no_cpu_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
