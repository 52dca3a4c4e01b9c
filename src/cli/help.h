/* The text of --help. */
#ifndef ORRERY_CLI_HELP_H
#define ORRERY_CLI_HELP_H

#include <stdio.h>

#include "cli/options.h"

void help_print_program(FILE *stream, const Command *const *commands, size_t count);
void help_print_command(const Command *command, const Option *options, size_t count);

#endif
