/* The papirts command: finds the subcommand and runs it. */
#include "command.h"

#include "base/paragraph.h"
#include "base/secrets.h"
#include "base/suggestion.h"
#include "built.h"

#include <errno.h>
#include <string.h>

static void print_help(FILE *stream) {
  (void)fputs("Usage: papirts COMMAND [ARGUMENTS]\n\n"
              "Counts CPU events for the mutator and the garbage collector apart.\n\n",
              stream);
  for (size_t i = 0; command_table[i]; i++)
    definition_print(stream, command_table[i]->name, command_table[i]->summary);
  (void)fputs("\npapirts COMMAND --help tells more. papirts --version says what this build has.\n"
              "Haskell programs are linked with papirts-ghc.\n",
              stream);
}

/* Scripts read the first line. */
static void print_version(void) {
  puts("papirts " PAPIRTS_VERSION);
  puts("Hosts: " PAPIRTS_HOSTS_BUILT);
  if (PAPIRTS_HOSTS_LEFT_OUT[0])
    puts("Hosts not built: " PAPIRTS_HOSTS_LEFT_OUT);
  printf("PAPI: %s\n", PAPIRTS_WITH_PAPI ? "built" : "not built");
  printf("Simulator: %s\n", PAPIRTS_HAS_SIMULATOR ? "built" : "not built");
}

static const struct command *find_command(const char *name) {
  struct suggestion nearest = {.typed = name};
  for (size_t i = 0; command_table[i]; i++) {
    if (strcmp(name, command_table[i]->name) == 0)
      return command_table[i];
    suggestion_consider(&nearest, command_table[i]->name);
  }
  suggestion_consider(&nearest, "--version");
  suggestion_consider(&nearest, "--help");
  fatal("%s: no such command%s; see papirts --help", name, suggestion_hint(&nearest));
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int dispatch(int argc, char **argv) {
  if (argc < 2) {
    print_help(stderr);
    return EXIT_TROUBLE;
  }
  if (strcmp(argv[1], "--version") == 0) {
    print_version();
    return EXIT_FINE;
  }
  if (!asks_for_help(argv[1]))
    return find_command(argv[1])->run(argc - 1, argv + 1);
  if (argc > 2 && !asks_for_help(argv[2])) /* papirts help COMMAND */
    return find_command(argv[2])->run(2, (char *[]){argv[2], "--help", NULL});
  print_help(stdout);
  return EXIT_FINE;
}

int main(int argc, char **argv) {
  secrets_learn(&own_secrets, (const char *const *)argv);
  int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    fatal("cannot write the output: %s", strerror(errno));
  return status;
}
