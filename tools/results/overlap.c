/* What one program prints after another's heading is missing from its own section, and one too many
 * in the other. So this counts each section's lines of statistics against those that it should
 * have. Where make echoes no commands, that number is only likely, and allocation decides: it is
 * the same in each run of most programs, and hardly ever in two programs. */
#include "results/overlap.h"

#include "base/message.h"

#include <glib.h>
#include <string.h>

/* From one heading to the next. */
struct section {
  const char *program;
  bool is_run, failed;
  bool follows_open_work; /* a compiler or a run before it has yet to print its statistics */
  size_t commands, runs;
  char executable[256];
  double first_allocation;
  bool allocation_varies, shares_allocation; /* among its runs; with another program */
};

struct overlap {
  struct section section;
  size_t run_sections;
  size_t fewest_runs;      /* in a section that has some and did not fail; 0 before the first */
  bool has_short_section;  /* one that failed, or has no runs */
  long open_steps;         /* steps of the compiler since the last run, less their statistics */
  bool may_be_compiling;   /* a step was open when a run began */
  GHashTable *builds;      /* for each unfinished build, 1 + run_sections at its last heading */
  GHashTable *allocations; /* for each allocation of a run, the first program that had it */
  char evidence[512];
};

#define EVIDENCE(overlap, ...) (TEXT_SET((overlap)->evidence, __VA_ARGS__), (overlap)->evidence)

struct overlap *overlap_new(void) {
  struct overlap *overlap = g_new0(struct overlap, 1);
  overlap->builds = g_hash_table_new(g_str_hash, g_str_equal);
  overlap->allocations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  return overlap;
}

void overlap_free(struct overlap *overlap) {
  g_hash_table_unref(overlap->builds);
  g_hash_table_unref(overlap->allocations);
  g_free(overlap);
}

static void end_section(struct overlap *overlap) {
  const struct section *section = &overlap->section;
  if (!section->is_run)
    return;
  if (section->failed || section->runs == 0)
    overlap->has_short_section = true;
  else if (overlap->fewest_runs == 0 || section->runs < overlap->fewest_runs)
    overlap->fewest_runs = section->runs;
}

const char *overlap_see_build(struct overlap *overlap, const char *program, bool is_timed) {
  end_section(overlap);
  overlap->section = (struct section){.program = program};
  overlap->open_steps += is_timed;
  size_t before = GPOINTER_TO_SIZE(g_hash_table_lookup(overlap->builds, program)),
         now = overlap->run_sections + 1;
  g_hash_table_insert(overlap->builds, (char *)program, GSIZE_TO_POINTER(now));
  if (before > 0 && before != now)
    return EVIDENCE(overlap, "another program ran in the middle of the build of %s", program);
  return NULL;
}

void overlap_see_run(struct overlap *overlap, const char *program) {
  end_section(overlap);
  g_hash_table_remove(overlap->builds, program);
  overlap->may_be_compiling = (overlap->may_be_compiling || overlap->open_steps > 0) &&
                              g_hash_table_size(overlap->builds) > 0;
  overlap->open_steps = 0;
  overlap->run_sections++;
  bool may_be_running = overlap->has_short_section && overlap->fewest_runs == 0;
  overlap->section =
      (struct section){.program = program,
                       .is_run = true,
                       .follows_open_work = overlap->may_be_compiling || may_be_running};
}

void overlap_see_failure(struct overlap *overlap) {
  overlap->section.failed = true;
  if (!overlap->section.is_run && overlap->section.program)
    g_hash_table_remove(overlap->builds, overlap->section.program);
}

const char *overlap_see_command(struct overlap *overlap, const char *command) {
  struct section *section = &overlap->section;
  char executable[sizeof section->executable];
  TEXT_SET(executable, "%.*s", (int)strcspn(command, " \t;"), command);
  if (section->commands++ == 0)
    TEXT_SET(section->executable, "%s", executable);
  if (strcmp(section->executable, executable) != 0)
    return EVIDENCE(overlap, "both %s and %s start under the heading of %s", section->executable,
                    executable, section->program);
  return NULL;
}

static const char *see_build_statistics(struct overlap *overlap, const char *same_allocation) {
  if (overlap->run_sections == 0) { /* builds alone may overlap, since their figures are not read */
    overlap->open_steps = MAX(overlap->open_steps - 1, 0);
    return NULL;
  }
  if (overlap->open_steps-- > 0 && !same_allocation)
    return NULL;
  return EVIDENCE(overlap, "the statistics of a run are in the build of %s",
                  overlap->section.program);
}

static const char *check_runs(struct overlap *overlap) {
  const struct section *section = &overlap->section;
  if (section->commands > 0 && section->runs > section->commands)
    return EVIDENCE(overlap, "%s has more statistics than the %zu runs that make started",
                    section->program, section->commands);
  bool may_have_strays = section->commands == 0 && section->runs > 1 &&
                         (section->follows_open_work ||
                          (overlap->fewest_runs > 0 && section->runs > overlap->fewest_runs));
  if ((section->allocation_varies && section->shares_allocation) ||
      (may_have_strays && (section->allocation_varies || section->shares_allocation)))
    return EVIDENCE(overlap, "the statistics under the heading of %s are not all its own",
                    section->program);
  return NULL;
}

const char *overlap_see_statistics(struct overlap *overlap, double bytes_allocated) {
  struct section *section = &overlap->section;
  g_autofree char *allocation = g_strdup_printf("%.0f", bytes_allocated);
  const char *same_allocation = g_hash_table_lookup(overlap->allocations, allocation);
  if (!section->is_run)
    return see_build_statistics(overlap, same_allocation);
  if (section->runs++ == 0)
    section->first_allocation = bytes_allocated;
  if (bytes_allocated != section->first_allocation)
    section->allocation_varies = true;
  if (!same_allocation)
    g_hash_table_insert(overlap->allocations, g_steal_pointer(&allocation),
                        (char *)section->program);
  else if (strcmp(same_allocation, section->program) != 0)
    section->shares_allocation = true;
  return check_runs(overlap);
}
