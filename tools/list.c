/* papirts list: the events that this machine can count. */
#include "command.h"

#include "papi/listing.h"

#include <getopt.h>

static int run(int argc, char **argv) {
  command_next_option(&list_command, argc, argv);
  if (argc - optind > 1)
    usage_error(&list_command, "give one TEXT at most");
  listing_print(stdout, optind < argc ? argv[optind] : "");
  return EXIT_FINE;
}

const struct command list_command = {
    .name = "list",
    .usage = "[TEXT]",
    .summary = "List the events that this machine can count",
    .details = "Each is tried by opening it. With TEXT, only those that have it in their name or "
               "description, in any case.",
    .run = run};
