/* The papirts command: finds the subcommand and runs it. */
#include "command.h"

#include "base/paragraph.h"
#include "base/suggestion.h"

#include <errno.h>
#include <string.h>

static void print_help(FILE *stream) {
  (void)fputs("Usage: papirts COMMAND [ARGUMENTS]\n\n"
              "Counts CPU events for the mutator and the garbage collector apart.\n\n",
              stream);
  for (size_t i = 0; command_table[i]; i++)
    definition_print(stream, command_table[i]->name, command_table[i]->summary);
  (void)fputs("\npapirts COMMAND --help tells more, and papirts --version gives the version.\n"
              "Haskell programs are linked with papirts-ghc.\n",
              stream);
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
  if (strcmp(argv[1], "--version") == 0)
    puts("papirts " PAPIRTS_VERSION);
  else if (!asks_for_help(argv[1]))
    return find_command(argv[1])->run(argc - 1, argv + 1);
  else if (argc > 2 && !asks_for_help(argv[2]))
    return find_command(argv[2])->run(2, (char *[]){argv[2], "--help", NULL});
  else
    print_help(stdout);
  return EXIT_FINE;
}

int main(int argc, char **argv) {
  int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    fatal("cannot write the output: %s", strerror(errno));
  return status;
}
