/* A study: a job with the key `sensitivity`, `calibrate` or `optimize`. It is read and checked
 * here, and carried out by the Python package, as a sequence of ordinary sweeps. */
#ifndef ORRERY_JOB_STUDY_H
#define ORRERY_JOB_STUDY_H

#include "input/document.h"
#include "job/experiment.h"

typedef enum StudyMethod {
    STUDY_SOBOL,
    STUDY_MORRIS,
    STUDY_CALIBRATE,
    STUDY_MINIMIZE,
    STUDY_MAXIMIZE
} StudyMethod;

typedef struct StudyRange {
    const Param *param; /* an int or a float */
    double low, high;
    bool is_log;
} StudyRange;

typedef struct Study {
    const char *key; /* of the job */
    Position at;
    StudyMethod method;
    const StudyRange *ranges;
    size_t range_count;
    const char **results; /* none means all, which only a sensitivity analysis allows */
    size_t result_count;
    int64_t size; /* `samples`, `particles` or `evaluations` */
    int64_t generations;
    double quantile;
    int64_t fresh_replicates;
} Study;

/* Sets the experiment's `study` if the job, which may be NULL, has one. Call it once the params
 * have been set. */
orr_status study_read(Experiment *experiment, const YamlNode *job, Error *error);

/* Refuses a study, for a command that runs one sweep. */
orr_status study_expect_none(const Experiment *experiment, Error *error);

#endif
