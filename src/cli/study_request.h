/* A study as its driver in Python takes it: one JSON object, which tools/orrery/study/plan.py
 * reads. */
#ifndef ORRERY_CLI_STUDY_REQUEST_H
#define ORRERY_CLI_STUDY_REQUEST_H

#include "cli/request.h"

typedef struct StudyRequest {
    const Invocation *call;
    const Request *request;
    const char *launcher; /* or NULL */
    bool dry_run;
    bool claim_only; /* the driver only claims the folder */
} StudyRequest;

/* Becomes the driver, and so returns only if it fails. */
ExitCode study_hand_over(const StudyRequest *study);

/* Has a driver claim the folder, which also shows that Python has the libraries for it. */
ExitCode study_claim_folder(const Invocation *call, const Request *request, bool *finished);

#endif
