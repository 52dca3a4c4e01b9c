/* Reads a job's file, in two steps: its `scenario` key, and the rest once that scenario is
 * compiled. */
#ifndef ORRERY_JOB_JOB_FILE_H
#define ORRERY_JOB_JOB_FILE_H

#include "input/document.h"
#include "job/experiment.h"

/* In the order of LogLevel; ends in NULL. */
extern const char *const JOB_LOG_LEVELS[];

/* Whether a file was meant as a job rather than a scenario, mistakes and all. */
bool job_file_is_job(const YamlNode *root);

/* Reads the scenario's file, and nothing else. */
orr_status job_file_find_scenario(Experiment *experiment, const YamlNode *root, Error *error);

/* Reads every other key but `where`. `seed` overrides the file's, unless it is NULL. */
orr_status job_file_read(Experiment *experiment, const YamlNode *root, const uint64_t *seed,
                         Value *base, Error *error);

orr_status job_file_find_result(const Observers *observers, const YamlNode *name, uint32_t *index,
                                Error *error);

#endif
