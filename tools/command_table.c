/* The table of subcommands. It drives dispatch, help, the manual page and completion. */
#include "command.h"

const struct command *const command_table[] = {
    &run_command,   &list_command,    &doctor_command, &calibrate_command,
    &bench_command, &compare_command, &report_command, NULL};
