/* papirts calibrate: measures this machine, for the simulator to model. */
#include "command.h"

#include "base/file.h"
#include "calibrate/analysis.h"
#include "flags/machine_choice.h"

#include <errno.h>
#include <getopt.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command_option options[] = {
    {"output", "FILE", "Write the machine to FILE, for --papi-machine=FILE.", ANY_FILE},
    {NULL, NULL, NULL, NULL}};

static const char *prepare_host_file(void) {
  static char path[PATH_MAX];
  char error[REASON_SIZE];
  if (!machine_host_path(path, error))
    fatal("%s", error);
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_mkdir_with_parents(folder, 0700) != 0)
    fatal("cannot make the folder %s: %s", folder, g_strerror(errno));
  return path;
}

/* A core has its instruction cache to itself, so the size that the CPU states can be trusted. */
static void ask_instruction_cache(struct sim_machine *machine) {
  long bytes = sysconf(_SC_LEVEL1_ICACHE_SIZE);
  if (bytes >= 16 << 10 && bytes <= 256 << 10)
    machine->l1i_bytes = (unsigned long long)bytes;
}

/* `text` is of MACHINE_TEXT_SIZE. It is read back, so that no file is stored that a run refuses. */
static void measure(char *text) {
  struct timings timings;
  struct machine_description description;
  char error[REASON_SIZE];
  timings_measure(&timings);
  if (!timings_analyse(&timings, &description, error))
    fatal("cannot measure this machine: %s", error);
  ask_instruction_cache(&description.machine);
  machine_host_cpu(description.cpu);
  machine_format_file(&description, text);
  g_autofree char *copy = g_strdup(text);
  if (!machine_parse_file(&description, copy, error))
    fatal("the measurements make no sense (%s); try again when the machine is less busy", error);
}

static int run(int argc, char **argv) {
  const char *output = NULL;
  while (command_next_option(&calibrate_command, argc, argv) >= 0)
    output = optarg;
  if (optind < argc)
    usage_error(&calibrate_command, "%s: a file is given as --output=FILE", argv[optind]);
  if (output && !output[0])
    usage_error(&calibrate_command, "--output needs the name of a file");
  const char *path = output ? output : prepare_host_file();
  if (!file_check_writable(path))
    fatal("cannot write %s: %s", path, g_strerror(errno));

  char text[MACHINE_TEXT_SIZE];
  message("measuring this machine, which takes about 20 seconds");
  measure(text);
  if (!file_names_a_descriptor(path))
    (void)fputs(text, stdout);
  (void)fflush(stdout);
  if (!file_replace(path, text, strlen(text)))
    fatal("cannot write %s: %s", path, g_strerror(errno));
  message("wrote %s; simulate it with -as " MACHINE_FLAG "%s", path, output ? output : "host");
  return EXIT_FINE;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .usage = "[--output=FILE]",
    .summary = "Measure this machine, for the simulator to model",
    .details = "It times small loops for the clock, the core, the caches, memory and the TLB, and "
               "prints the result. Without --output, that is stored under XDG_CACHE_HOME for "
               "--papi-machine=host. It needs an x86-64 CPU and 360 MiB of memory.",
    .options = options,
    .run = run};
