/* Every command. */
#ifndef ORRERY_CLI_COMMANDS_H
#define ORRERY_CLI_COMMANDS_H

#include "cli/command.h"

extern const Command RUN_COMMAND;
extern const Command SWEEP_COMMAND;
extern const Command STUDY_COMMAND;
extern const Command STATUS_COMMAND;
extern const Command MERGE_COMMAND;
extern const Command CHECK_COMMAND;
extern const Command SUBMIT_COMMAND;
extern const Command REPLAY_COMMAND;
extern const Command VIEW_COMMAND;
extern const Command LOG_COMMAND;
extern const Command DIFF_COMMAND;
extern const Command INFO_COMMAND;
extern const Command PHOLD_COMMAND;

#endif
