/* A job's `timeout`, which is no part of the experiment's identity. The identity covers the bytes
 * of the job's file, so the key is cut from the copy that is hashed and stored. A job that is given
 * a timeout, or a longer one, is then still the same experiment, and resumes its folder. */
#ifndef ORRERY_JOB_TIMEOUT_H
#define ORRERY_JOB_TIMEOUT_H

#include "input/document.h"
#include "job/experiment.h"

/* Reads the key, if the job has it, and cuts it from the file's text. That moves the rest of the
 * text, so call this after all else has been read from `root`. */
orr_status timeout_take_from_job(Experiment *experiment, const YamlNode *root, Error *error);

#endif
