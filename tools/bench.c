/* papirts bench: runs a suite or commands, with repeats and variants, into a folder of reports. */
#include "command.h"

#include "bench/job.h"
#include "gnuplot.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
  OUTPUT,
  FLAGS,
  SUITE,
  PROGRAMS,
  SIZE,
  ONLY,
  NAME,
  REPEATS,
  WARM_UP,
  TIMEOUT,
  SPREAD,
  SHARD,
  FRESH,
  VARIANT,
  RTS,
  SWEEP,
  EVENT,
  PLOT,
  OPTION_COUNT
};

static const struct command_option options[] = {
    [OUTPUT] = {"output", "DIR",
                "The result folder; the default is results. Runs that it has are not done again.",
                ANY_FOLDER},
    [FLAGS] = {"flags", "FLAGS",
               "What to count, as in PAPIRTS: --flags='-a1 -ab'. The default is what -s counts.",
               ANY_FLAG},
    [SUITE] = {"suite", "DIR", "Run the programs of this suite instead of commands.", ANY_FOLDER},
    [PROGRAMS] = {"programs", "DIR",
                  "Where the suite's executables are, if not in their own folders.", ANY_FOLDER},
    [SIZE] = {"size", "SIZE", "fast (the default) or normal.", "fast normal"},
    [ONLY] = {"only", "A,B", "Only these programs of the suite.", NULL},
    [NAME] = {"name", "NAME", "The name of a command; give one for each, in order.", NULL},
    [REPEATS] = {"repeats", "N",
                 "The default is 5, or in simulation one run, unless the counts can vary.", NULL},
    [WARM_UP] = {"warm-up", "N", "Runs to throw away first, unless simulated; the default is 1.",
                 NULL},
    [TIMEOUT] = {"timeout", "SECONDS", "A longer run is a failure; the default is 600.", NULL},
    [SPREAD] = {"spread", NULL, "Spread events that do not fit the counters over several runs.",
                NULL},
    [SHARD] = {"shard", "I/N", "Do the Ith of N shares of the runs, counted from 1.", NULL},
    [FRESH] = {"fresh", NULL, "First delete the results that the folder has.", NULL},
    [VARIANT] = {"variant", "NAME[=VALUE]",
                 "Run everything with this value for %v in the commands, --programs and --rts. It "
                 "can be repeated.",
                 NULL},
    [RTS] = {"rts", "FLAGS", "Flags for GHC's runtime, given in GHCRTS.", NULL},
    [SWEEP] = {"sweep", "[FLAG]=VALUES",
               "A variant for each value, given to this flag of GHC's: -A=64k..64m doubles, "
               "-G=1,2,3 lists.",
               NULL},
    [EVENT] = {"event", "NAME",
               "The event by which variants are judged; the default is the first of misses, or "
               "else CPU time.",
               ANY_EVENT},
    [PLOT] = {"plot", "FILE", "Draw the variants, as .png or .svg.", ANY_FILE},
    {NULL, NULL, NULL, NULL}};

static long number_in(const char *text, const char **end, int option, long least) {
  enum { MOST = 1000000 };
  char *stop = NULL;
  long number = strtol(text, &stop, 10);
  if (stop == text || (!end && *stop) || number < least || number > MOST)
    usage_error(&bench_command, "--%s: %s is not a whole number from %ld to %d",
                options[option].name, text, least, MOST);
  if (end)
    *end = stop;
  return number;
}

static void read_numbers(struct job *job, char *const *given) {
  job->repeats_given = given[REPEATS];
  job->repeats = number_in(given[REPEATS] ? given[REPEATS] : "5", NULL, REPEATS, 1);
  job->warm_ups = number_in(given[WARM_UP] ? given[WARM_UP] : "1", NULL, WARM_UP, 0);
  job->timeout_seconds = number_in(given[TIMEOUT] ? given[TIMEOUT] : "600", NULL, TIMEOUT, 1);
  const char *slash = NULL;
  job->shard = number_in(given[SHARD] ? given[SHARD] : "1/1", &slash, SHARD, 1);
  if (*slash != '/' || (job->shards = number_in(slash + 1, NULL, SHARD, 1)) < job->shard)
    usage_error(&bench_command, "--shard=%s: a shard reads like 2/8", given[SHARD]);
  if (given[SHARD] && (given[FRESH] || given[PLOT]))
    usage_error(&bench_command, "--fresh and --plot are for a whole job, not a shard");
}

static void add_programs(struct job *job, char *const *given, char **commands, char **names) {
  const char *size = given[SIZE] ? given[SIZE] : "fast";
  if (!given[SUITE] == !*commands)
    usage_error(&bench_command, "give either --suite or commands");
  if (strcmp(size, "fast") != 0 && strcmp(size, "normal") != 0)
    usage_error(&bench_command, "--size=%s: the sizes are fast and normal", size);
  if (!given[SUITE] && (given[PROGRAMS] || given[SIZE] || given[ONLY]))
    usage_error(&bench_command, "--programs, --size and --only are for a --suite");
  if (given[SUITE])
    job_add_suite(job, given[SUITE], given[PROGRAMS], size, given[ONLY]);
  for (; *commands; commands++)
    job_add_command(job, *commands, *names ? *names++ : NULL);
  if (*names)
    usage_error(&bench_command, "--name=%s has no command", *names);
}

static bool uses_placeholder(const struct job *job) {
  for (size_t i = 0; i < job->program_count; i++)
    for (char **word = job->programs[i].argv; *word; word++)
      if (strstr(*word, PLACEHOLDER))
        return true;
  return strstr(job->rts_flags, PLACEHOLDER);
}

static void complete_variants(struct job *job, char *const *given) {
  const char *inherited = getenv("GHCRTS");
  if (given[SWEEP])
    job_add_sweep(job, given[SWEEP]);
  bool sweeps_flag = job->swept && job->swept[0];
  const char *own = given[RTS] ? given[RTS] : inherited ? inherited : "";
  job->rts_flags = sweeps_flag ? format_text("%s %s%s", own, job->swept, PLACEHOLDER) : own;
  if (job->variant_count > 0 && !uses_placeholder(job))
    usage_error(&bench_command, "the variants would all be the same; put %s where their value goes",
                PLACEHOLDER);
  if (job->variant_count == 0 && given[PLOT])
    usage_error(&bench_command, "--plot draws variants; give --sweep or --variant");
  if (job->variant_count == 0)
    job_add_variant(job, "", "");
}

/* Lists add up, and a second of the options that say what to do would drop the first. Of the
 * settings, the last holds, so that a script's can be overridden. */
static void take_option(char **given, int option) {
  const char *separator = option == ONLY ? "," : option == FLAGS || option == RTS ? " " : NULL;
  if (given[option] &&
      (option == SUITE || option == SWEEP || option == SHARD || option == EVENT || option == PLOT))
    usage_error(&bench_command, "give --%s only once", options[option].name);
  char *earlier = given[option];
  if (separator)
    given[option] = format_text("%s%s%s", earlier ? earlier : "", earlier ? separator : "", optarg);
  else
    given[option] = options[option].argument ? optarg : "";
  if (separator)
    free(earlier);
}

static int run(int argc, char **argv) {
  static struct job job;
  static char *given[OPTION_COUNT];
  char **names = need(calloc((size_t)argc + 1, sizeof *names));
  size_t name_count = 0;
  for (int option = 0; (option = command_next_option(&bench_command, argc, argv)) >= 0;) {
    take_option(given, option);
    if ((option == OUTPUT || option == NAME || option == VARIANT) &&
        (!optarg[0] || (option == VARIANT && optarg[0] == '=')))
      usage_error(&bench_command, "--%s needs a name", options[option].name);
    if (option == NAME)
      names[name_count++] = optarg;
    if (option == VARIANT) {
      char *value = optarg, *name = strsep(&value, "=");
      job_add_variant(&job, name, value ? value : name);
    }
  }
  job.output = given[OUTPUT] ? given[OUTPUT] : "results";
  job.main_event = given[EVENT];
  read_numbers(&job, given);
  add_programs(&job, given, argv + optind, names);
  free(names);
  complete_variants(&job, given);
  if (given[PLOT])
    gnuplot_check(given[PLOT]);
  job_plan_events(&job, given[FLAGS] ? given[FLAGS] : "", given[SPREAD]);

  folder_open(&job, given[FRESH]);
  size_t failures = job_run(&job);
  bool is_sound = job.shards > 1 || job_show(&job, given[PLOT]);
  if (failures > 0)
    fatal("%zu run(s) failed; they are recorded in %s", failures, job.output);
  if (!is_sound)
    fatal("%s holds a failed run from an earlier command; raise --repeats to try it again, or give "
          "--fresh",
          job.output);
  return EXIT_FINE;
}

const struct command bench_command = {
    .name = "bench",
    .usage = "[OPTIONS] --suite=DIR | COMMAND...",
    .summary = "Run a suite or commands, with repeats, variants or a sweep",
    .details = "Each COMMAND is one argument, split as the shell would split it. Every run is "
               "saved as a JSON report, for papirts compare.",
    .options = options,
    .run = run};
