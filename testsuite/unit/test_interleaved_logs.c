/* Logs as a parallel make leaves them. Each is refused, or gives the figures of the serial log. */
#include "unit.h"

#include "results/nofib_log.h"

#include <string.h>

enum { MOST_PROGRAMS = 4, TRIALS = 20000 };

static const char *const names[MOST_PROGRAMS] = {"a", "b", "c", "d"};

struct style {
  unsigned programs, runs;
  bool splits_lines;
  bool builds, prints_sizes, echoes_commands;
  unsigned jitter; /* by how many bytes allocation grows from run to run */
};

/* The compiler's lines have the same fields, so that nothing but their place gives them away. */
static void add_statistics(GString *log, unsigned bytes, unsigned collections) {
  g_string_append_printf(log, "<<ghc: %u bytes, %u GCs, 0.200 MUT (0.200 elapsed) :ghc>>\n", bytes,
                         collections);
}

static unsigned collections_of(unsigned program, unsigned run) {
  return 1000 * (program + 1) + (1U << run);
}

static char *output_of(unsigned program, struct style style) {
  static const char *const steps[] = {"compile", "link"};
  const char *name = names[program];
  GString *log = g_string_new("");
  for (unsigned step = 0; style.builds && step < G_N_ELEMENTS(steps); step++) {
    g_string_append_printf(log, "==nofib== %s: time to %s it follows...\n", name, steps[step]);
    add_statistics(log, 500 + 10 * program + step, 7);
    if (style.prints_sizes)
      g_string_append_printf(log, "==nofib== %s: size of it follows...\n text data\n", name);
  }
  g_string_append_printf(log, "==nofib== %s: time to run %s follows...\n", name, name);
  for (unsigned run = 0; style.echoes_commands && run < style.runs; run++)
    g_string_append_printf(log, "../runstdtest ./%s 1;%s", name, run + 1 < style.runs ? " " : "\n");
  for (unsigned run = 0; run < style.runs; run++) {
    g_string_append(log, "it took a while\n");
    add_statistics(log, 1000000 * (program + 1) + style.jitter * run, collections_of(program, run));
  }
  return g_string_free(log, FALSE);
}

/* After each piece, another program takes over once in `patience` times. With 0, none does before
 * the end. A piece is a line, or now and then a part of one. */
static char *make_log(struct style style, unsigned patience, unsigned *seed) {
  char *outputs[MOST_PROGRAMS];
  const char *rests[MOST_PROGRAMS];
  for (unsigned i = 0; i < style.programs; i++)
    rests[i] = outputs[i] = output_of(i, style);
  GString *log = g_string_new("");
  for (unsigned left = style.programs, turn = 0; left > 0;) {
    size_t length = strcspn(rests[turn], "\n") + 1;
    bool is_split = style.splits_lines && random_below(seed, 12) == 0;
    if (is_split)
      length = 1 + random_below(seed, length);
    g_string_append_len(log, rests[turn], (gssize)length);
    rests[turn] += length;
    bool has_ended = !rests[turn][0];
    if (has_ended)
      rests[turn] = rests[--left];
    if (left > 0 && (has_ended || is_split || (patience && random_below(seed, patience) == 0)))
      turn = random_below(seed, left);
  }
  for (unsigned i = 0; i < style.programs; i++)
    g_free(outputs[i]);
  return g_string_free(log, FALSE);
}

static struct style random_style(unsigned *seed) {
  struct style style = {0};
  style.programs = 2 + random_below(seed, MOST_PROGRAMS - 1);
  style.runs = 1 + random_below(seed, 5);
  style.builds = random_below(seed, 2);
  style.prints_sizes = random_below(seed, 2);
  style.echoes_commands = random_below(seed, 2);
  style.jitter = 8 * random_below(seed, 2);
  return style;
}

/* Whether the log was read. If so, every program must have exactly its own runs. */
static bool is_read_right(const char *log, struct style style) {
  struct results results;
  g_autoptr(GError) error = NULL;
  g_autofree char *copy = g_strdup(log);
  results_init(&results, "set");
  bool was_read = nofib_log_read(&results, "log", copy, &error);
  for (unsigned program = 0; was_read && program < style.programs; program++) {
    struct series series = results_series(&results, names[program], "gc:collections");
    if (style.splits_lines && series.program_problem)
      continue; /* its heading was garbled, so it is said to be missing or not to have run */
    unsigned expected = 0;
    for (unsigned run = 0; run < style.runs; run++)
      expected += collections_of(program, run);
    if (series.status != RESULT_USABLE || series.sample.size != style.runs ||
        (unsigned)(series.sample.mean * style.runs + 0.5) != expected) {
      printf("%s", log);
      fail_msg("%s is misread", names[program]);
    }
  }
  /* A broken line may be refused for what it has become, such as a figure with a word in it. */
  if (!was_read && !style.splits_lines && !strstr(error->message, "make (-j)")) {
    printf("%s", log);
    fail_msg("the cause is not named: %s", error->message);
  }
  results_free(&results);
  return was_read;
}

static void a_serial_log_is_always_read(void **state) {
  (void)state;
  unsigned seed = test_seed();
  for (int trial = 0; trial < TRIALS / 10; trial++) {
    struct style style = random_style(&seed);
    g_autofree char *log = make_log(style, 0, &seed);
    assert_true(is_read_right(log, style));
  }
}

static void try_interleavings(bool splits_lines) {
  unsigned seed = test_seed(), refused = 0;
  for (int trial = 0; trial < TRIALS; trial++) {
    struct style style = random_style(&seed);
    style.splits_lines = splits_lines;
    g_autofree char *log = make_log(style, 1 + random_below(&seed, 20), &seed);
    refused += !is_read_right(log, style);
  }
  assert_in_range(refused, 1, TRIALS - 1);
}

static void interleaved_lines_never_give_wrong_figures(void **state) {
  (void)state;
  try_interleavings(false);
}

static void nor_do_parts_of_lines(void **state) {
  (void)state;
  try_interleavings(true);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_serial_log_is_always_read),
      cmocka_unit_test(interleaved_lines_never_give_wrong_figures),
      cmocka_unit_test(nor_do_parts_of_lines),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
