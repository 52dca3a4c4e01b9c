/* Rerun: whether a canonical log is what its embedded inputs give. */
#ifndef ORRERY_REPLAY_RERUN_H
#define ORRERY_REPLAY_RERUN_H

#include "replay/verify_pool.h"

/* The log's experiment, with `log` as its level unless that is NULL. It refuses a log made with
 * other random streams, one made with a plug-in unless `plugin` is that library's path, and one
 * whose /schema is not that of its inputs. */
orr_status rerun_load(Canonical *canonical, const LogLevel *log, const char *plugin,
                      Experiment **experiment, Error *error);

/* Executes these runs of that experiment on the interpreter, and compares all that is stored of
 * them: seeds, params, log rows, hashes, series, results, counters and fingerprints. Of all the
 * runs, it also checks that they are those that the job calls for; and then the file's checksums.
 * The first difference is ORR_DAMAGED. */
orr_status replay_rerun(Canonical *canonical, const Experiment *experiment, RunRows rows,
                        uint32_t threads, Findings *findings, Error *error);

#endif
