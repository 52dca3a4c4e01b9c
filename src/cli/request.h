/* The options that run, sweep and submit share, and the experiment that they ask for. */
#ifndef ORRERY_CLI_REQUEST_H
#define ORRERY_CLI_REQUEST_H

#include "cli/execute.h"
#include "cli/options.h"

enum { MAX_THREADS = 4096, MAX_SHARDS = 1000000, MAX_OWN_OPTIONS = 8 };

typedef orr_status ExperimentLoader(const char *path, const ExperimentOptions *options,
                                    Experiment **experiment, Error *error);

typedef struct Request {
    ExecuteOptions execute;
    ExperimentOptions overrides;
    WordList sets, reuse;
    Experiment *experiment;
} Request;

void request_free(Request *request);

/* Prints what the scenario's compiler warned of. */
void request_warn(const Experiment *experiment);

/* Calls `body` on every rank with an empty request, which it frees afterwards. */
ExitCode request_run_on_ranks(Invocation *call,
                              ExitCode (*body)(Invocation *call, Request *request));

/* The option --reuse, for a command that takes a job. */
Option request_reuse_option(Request *request);

/* As options_parse, with the command's own options ahead of the shared ones. */
bool request_parse(Invocation *call, Request *request, const Option *own, size_t own_count);

/* Loads the file under the latest revision of the rules, unless its output folder was begun under
 * an earlier one. */
orr_status request_load_file(Request *request, const char *path, ExperimentLoader *load,
                             Error *error);

/* Every rank loads the call's file, and the root prints its warnings or the first error. */
ExitCode request_load(const Invocation *call, Request *request, ExperimentLoader *load);

#endif
