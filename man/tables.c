/* Prints the tables of commands, options, flags and events, for the manual page and the completion
 * to be made from. A row has six fields, separated by tabs: its kind, the command that it belongs
 * to, its name, what follows the name, its help, and the values of its argument. */
#include "command.h"

#include "events/catalogue.h"
#include "flags/flags.h"

#include <stdlib.h>

static const char *or_nothing(const char *text) {
  return text ? text : "";
}

static void print_command(const struct command *command) {
  printf("command\t\t%s\t%s\t%s. %s\t\n", command->name, command->usage, command->summary,
         or_nothing(command->details));
  for (const struct command_option *option = command->options; option && option->name; option++)
    printf("option\t%s\t--%s%s\t%s\t%s\t%s\n", command->name, option->name,
           option->argument ? "=" : "", or_nothing(option->argument), option->help,
           or_nothing(option->values));
}

int main(void) {
  for (size_t i = 0; command_table[i]; i++)
    print_command(command_table[i]);
  for (const struct flag *flag = flag_table; flag->name; flag++)
    printf("flag\t\t%s\t%s\t%s%s%s\t%s\n", flag->name, or_nothing(flag->argument), flag->help,
           flag->events ? ": " : "", or_nothing(flag->events), or_nothing(flag->values));
  for (const struct catalogue_event *event = catalogue_events; event->name; event++)
    printf("event\t\t%s\t\t%s\t\n", event->name, event->description);
  return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
