/* Reads sizes and latencies off the curves of calibration. A curve is a staircase with rounded
 * steps: a level's latency is read well inside its tread, and its size is on the way up to the
 * next. All times here are in cycles. */
#include "calibrate/analysis.h"

#include "base/message.h"

#include <glib.h>
#include <math.h>

enum { POINTS_PER_PAGE = 6 * POINTS_PER_DOUBLING }; /* a page has 2^6 lines */

static unsigned long long whole(double value) {
  return value > 0 ? (unsigned long long)llround(MIN(value, 1e12)) : 0;
}

static int point_of(size_t lines) {
  int point = 0;
  while (lines_at(point) < lines)
    point++;
  return point;
}

/* The last of the points from `first` to `last` that is at most `limit`, or else `first`. */
static int last_within(const double *curve, int first, int last, double limit) {
  while (last > first && curve[last] > limit)
    last--;
  return last;
}

/* A level counts as full when this much of the step to the next has been climbed. */
static double on_the_way(double from, double to) {
  return from + 0.4 * (to - from);
}

/* The dense curve, less what the TLB adds. That is what as many pages cost with one line in each,
 * beyond those lines side by side. */
static void cache_curve(const struct timings *timings, double cycle, double *curve) {
  for (int point = 0; point < DENSE_POINTS; point++) {
    int pages = point - POINTS_PER_PAGE;
    /* Up to here the TLB adds little, and noise in the correction could pass for a first level. */
    bool is_small = lines_at(point) * LINE_BYTES <= 512 << 10;
    double translation = is_small ? 0 : timings->sparse[pages] - timings->dense[pages];
    curve[point] =
        (timings->dense[point] - CLAMP(translation, 0, timings->dense[point] / 2)) / cycle;
  }
}

/* The number of lines at a point is 4 to 7 times a power of two, so the sets are a power of two. */
static struct sim_cache cache_at(int point, unsigned long long usual_ways) {
  unsigned long long factor = POINTS_PER_DOUBLING + (unsigned)point % POINTS_PER_DOUBLING;
  return (struct sim_cache){lines_at(point) * LINE_BYTES,
                            factor == POINTS_PER_DOUBLING ? usual_ways : 2 * factor, LINE_BYTES};
}

static int compare_times(const void *one, const void *other) {
  double first = *(const double *)one, second = *(const double *)other;
  return (first > second) - (first < second);
}

/* The median of five points, so that no single one decides. */
static double height_around(const double *curve, int point) {
  double near[] = {curve[point - 2], curve[point - 1], curve[point], curve[point + 1],
                   curve[point + 2]};
  qsort(near, G_N_ELEMENTS(near), sizeof *near, compare_times);
  return near[2];
}

/* Neighbours evict by time, so a slow chase keeps less of a shared last level than a quick scan
 * does. A line lasts as long as a lap of the longest chain that is kept. Returns 0 if most of it
 * is. */
static double keeping_time(const struct timings *timings, double cycle, const double *curve,
                           int full, double limit) {
  int kept = full;
  while (timings->kept[kept] > 0 &&
         (timings->kept[kept] - timings->dense[kept]) / cycle + curve[kept] > limit)
    kept--;
  return kept + POINTS_PER_DOUBLING > full ? 0 : (double)lines_at(kept + 1) * limit;
}

static bool find_caches(const struct timings *timings, double cycle,
                        struct machine_description *description) {
  enum { LAST = DENSE_POINTS - 1, INTO_NEXT_LEVEL = 6 /* points: about three times the size */ };
  double curve[DENSE_POINTS], latencies[SIM_CACHE_LEVELS + 1];
  int inside[SIM_CACHE_LEVELS] = {point_of(8192 / LINE_BYTES)};
  cache_curve(timings, cycle, curve);
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    latencies[level] = height_around(curve, inside[level]);
    if (level + 1 == SIM_CACHE_LEVELS)
      break;
    inside[level + 1] =
        last_within(curve, inside[level], LAST, 1.6 * latencies[level]) + INTO_NEXT_LEVEL;
    if (inside[level + 1] > LAST - 2)
      return false;
  }
  latencies[SIM_CACHE_LEVELS] = MAX(MAX(curve[LAST], curve[LAST - 1]), latencies[2]);

  int full = 0;
  for (int level = 0; level < SIM_CACHE_LEVELS; level++) {
    int last = level + 1 < SIM_CACHE_LEVELS ? inside[level + 1] : LAST;
    double limit = on_the_way(latencies[level], latencies[level + 1]);
    /* Where neighbours leave nothing of the last level, its latency is memory's. */
    bool has_step = latencies[level + 1] > 1.3 * latencies[level];
    full = has_step ? last_within(curve, MAX(full, inside[0]), last, limit) : MAX(full, inside[0]);
    description->caches[level] = cache_at(full, description->caches[level].ways);
  }
  struct sim_machine *machine = &description->machine;
  machine->l1_latency = whole(latencies[0]);
  machine->l2_latency = whole(latencies[1]);
  machine->llc_latency = whole(latencies[2]);
  machine->llc_keep_cycles =
      whole(keeping_time(timings, cycle, curve, full, on_the_way(latencies[2], latencies[3])));
  machine->memory_latency = whole(latencies[3]);
  return true;
}

/* No first level has 256 entries and no second level so few. None has 8192. */
static void find_tlbs(const struct timings *timings, double cycle, struct sim_machine *machine) {
  double added[SMALL_PAGE_POINTS];
  for (int point = 0; point < SMALL_PAGE_POINTS; point++)
    added[point] = (timings->small_pages[point] - timings->dense[point]) / cycle;
  int second = point_of(256), beyond = point_of(8192);
  double hit = height_around(added, second);
  /* Walks get dearer as the page tables outgrow the caches. The cheapest mark the TLB's end. */
  double cheap_walk = MAX(height_around(added, beyond - 1), hit);
  double walk = MAX(height_around(added, beyond + 2), cheap_walk);
  machine->tlb1_entries = lines_at(last_within(added, 0, second, on_the_way(0, hit)));
  machine->tlb2_entries = lines_at(last_within(added, second, beyond, on_the_way(hit, cheap_walk)));
  machine->tlb2_latency = whole(hit);
  machine->walk_latency = whole(walk);
}

/* Two misses overlap while both fit in the window, and take twice as long once they do not. */
static void find_window(const struct timings *timings, struct sim_machine *machine) {
  const double *curve = timings->spaced_misses;
  int last = last_within(curve, 0, WINDOW_POINTS - 1, 1.6 * MIN(curve[0], curve[1]));
  if (last < WINDOW_POINTS - 1)
    machine->window = (unsigned long long)(last + 1) * WINDOW_STEP + WINDOW_STEP / 2;
}

static void keep_in_range(struct sim_machine *machine) {
  for (int index = 0; index < SIM_MACHINE_PARAMETERS; index++) {
    const struct sim_parameter *row = sim_parameter(index);
    sim_machine_set(machine, index, CLAMP(sim_machine_get(machine, index), row->least, row->most));
  }
}

bool timings_analyse(const struct timings *timings, struct machine_description *description,
                     char *error) {
  *description = machine_generic();
  struct sim_machine *machine = &description->machine;
  /* No core adds in less than one cycle, or multiplies in less than three. */
  double cycle = MIN(timings->addition, timings->multiplication / 3);
  if (!(cycle > 0 && timings->instruction > 0 && timings->overlapped_miss > 0))
    return FAIL(error, "the system's clock is too coarse to time short loops");
  if (!find_caches(timings, cycle, description))
    return FAIL(error, "the times of loads show no levels of cache, as under an emulator");
  find_tlbs(timings, cycle, machine);
  find_window(timings, machine);
  machine->clock_mhz = whole(1000 / cycle);
  /* A loop falls a little short of the width, and never exceeds it. */
  machine->width = whole(cycle / timings->instruction + 0.25);
  /* Half of the random branches are mispredicted. */
  machine->misprediction_cycles =
      whole(2 * (timings->random_branch - timings->steady_branch) / cycle);
  machine->memory_line_cycles = whole(timings->streamed_line / cycle);
  double unhindered = MAX(timings->paced_cached_line, timings->streamed_line);
  machine->page_start_cycles =
      whole((timings->paced_line - unhindered) * PAGE_BYTES / LINE_BYTES / cycle);
  machine->misses_in_flight = whole(timings->dense[DENSE_POINTS - 1] / timings->overlapped_miss);
  keep_in_range(machine);
  return true;
}
