/* Every command. */
#ifndef ORRERY_CLI_COMMANDS_H
#define ORRERY_CLI_COMMANDS_H

#include "cli/command.h"

#endif
