/* Options and help for any subcommand, from its table. */
#include "command.h"

#include "base/paragraph.h"
#include "base/secrets.h"
#include "base/suggestion.h"

#include <getopt.h>
#include <glib.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* getopt_long returns this plus the option's index, which no letter can be mistaken for. */
enum { FIRST_OPTION_CODE = 256 };
enum { MAX_OPTIONS = 32 };

void print_line(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  puts(text_make_printable(text));
  g_free(text);
}

void fatal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  (void)fflush(stdout);
  message("%s", secrets_mask_known(&own_secrets, text));
  exit(EXIT_TROUBLE);
}

void usage_error(const struct command *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fatal("%s; see papirts %s --help", text, command->name);
}

void command_print_help(const struct command *command) {
  printf("Usage: papirts %s%s%s\n\n%s.\n", command->name, command->usage[0] ? " " : "",
         command->usage, command->summary);
  if (command->details)
    paragraph_print(stdout, 0, 0, command->details);
  if (command->options)
    putchar('\n');
  for (const struct command_option *option = command->options; option && option->name; option++) {
    char term[64];
    TEXT_SET(term, "--%s%s%s", option->name, option->argument ? "=" : "",
             option->argument ? option->argument : "");
    definition_print(stdout, term, option->help);
  }
}

static noreturn void refuse_option(const struct command *command, const struct option *options,
                                   const char *word) {
  char name[SUGGESTION_SIZE];
  TEXT_SET(name, "%.*s", (int)strcspn(word, "="), word);
  struct suggestion nearest = {.typed = name};
  for (; options->name; options++) {
    char spelt[SUGGESTION_SIZE];
    TEXT_SET(spelt, "--%s", options->name);
    suggestion_consider(&nearest, spelt);
  }
  usage_error(command, "%s: no such option%s", word, suggestion_hint(&nearest));
}

int command_next_option(const struct command *command, int argc, char **argv) {
  struct option options[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
  for (int i = 0; command->options && i < MAX_OPTIONS && command->options[i].name; i++)
    options[i + 1] = (struct option){command->options[i].name,
                                     command->options[i].argument ? required_argument : no_argument,
                                     NULL, FIRST_OPTION_CODE + i};
  int code = getopt_long(argc, argv, ":h", options, NULL);
  if (code == 'h') {
    command_print_help(command);
    exit(EXIT_FINE);
  }
  if (code == ':')
    usage_error(command, "%s needs a value", argv[optind - 1]);
  if (code == '?' && optopt >= FIRST_OPTION_CODE)
    usage_error(command, "%s takes no value", argv[optind - 1]);
  if (code == '?') {
    char letter[] = {'-', (char)optopt, '\0'}; /* optopt is 0 if the option is a long one */
    refuse_option(command, options, optopt ? letter : argv[optind - 1]);
  }
  return code < 0 ? -1 : code - FIRST_OPTION_CODE;
}
