/* What `orrery status` reads in a study's folder, which tools/orrery/study/folder.py lays out. */
#ifndef ORRERY_CLI_STUDY_STATUS_H
#define ORRERY_CLI_STUDY_STATUS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct RoundName {
    char text[24];
} RoundName;

bool study_status_is_finished(const char *folder);
/* Whether a live driver holds the folder. */
bool study_status_is_running(const char *folder);
/* Rounds are numbered from 1. Returns false if that one has no folder. */
bool study_status_find_round(const char *folder, uint32_t number, RoundName *name);

#endif
