/* A rerun checks that a canonical log is what its embedded inputs give, by executing them again. */
#ifndef ORRERY_REPLAY_RERUN_H
#define ORRERY_REPLAY_RERUN_H

#include "replay/verify_pool.h"

/* Loads the log's experiment. `log`, unless NULL, replaces its log level. It refuses a log that was
 * made with other random streams, one made with a plug-in unless `plugin` is that library's path,
 * and one whose /schema is not that of its inputs. */
orr_status rerun_load(Canonical *canonical, const LogLevel *log, const char *plugin,
                      Experiment **experiment, Error *error);

/* Executes these runs of that experiment on the interpreter, and compares all that is stored of
 * them: seeds, params, log rows, hashes, series, results, counters and fingerprints. It passes over
 * a run that was cut off. If `rows` is every run of a whole log, it also checks that they are the
 * runs that the job calls for. Last, it verifies the file's checksums. The first difference is
 * ORR_DAMAGED. */
orr_status replay_rerun(Canonical *canonical, const Experiment *experiment, RunRows rows,
                        uint32_t threads, Findings *findings, Error *error);

#endif
