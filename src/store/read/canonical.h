/* Opens a canonical log for reading: see docs/reference/format.md. The file may be hostile, so
 * everything in a Canonical has been checked, and is safe to use as an index. Rows are read through
 * cursors, on any number of threads. All else calls HDF5 without a lock, and is for one thread at a
 * time. */
#ifndef ORRERY_STORE_READ_CANONICAL_H
#define ORRERY_STORE_READ_CANONICAL_H

#include "job/experiment.h"
#include "store/read/cursor.h"

/* The columns of each table, as a cursor numbers them. */
enum {
    RUNS_RUN,
    RUNS_POINT,
    RUNS_REPLICATE,
    RUNS_SEED,
    RUNS_STATUS,
    RUNS_TURNS,
    RUNS_STEPS,
    RUNS_DELIVERED,
    RUNS_DROPPED,
    RUNS_MAILBOX_DROPS,
    RUNS_CASCADE_LOOPS,
    RUNS_FINGERPRINT,
    RUNS_ERROR,
    RUNS_PARAMS /* each param, then each result */
};
enum {
    INDEX_RUN,
    INDEX_PARTITION,
    INDEX_START,
    INDEX_ROWS,
    INDEX_HASH,
    INDEX_STATE_HASH,
    INDEX_TURN,
    INDEX_FAILED
};
enum {
    LOG_COLUMN_TURN,
    LOG_COLUMN_KIND,
    LOG_COLUMN_MACHINE,
    LOG_COLUMN_ENTITY,
    LOG_COLUMN_SLOT,
    LOG_COLUMN_VALUE,
    LOG_COLUMN_REAL
};
enum { BRANCHES_FIRST_RUN, BRANCHES_TURN };
enum { SERIES_RUN, SERIES_TURN, SERIES_VALUE };

typedef struct Canonical {
    FileView file;
    int64_t format_version, stream_version, revision; /* the last two may be newer than ours */
    const char *orrery_version, *identity;
    LogLevel log_level;
    bool partial; /* it has only the runs that were done when it was merged */

    Schema schema; /* as a replay needs it: with no inverses, state lists or payloads */
    uint32_t partition_count;
    const Param *params; /* with no values */
    uint32_t param_count;
    Observers observers; /* the results and the series alone */

    TableView runs;  /* at least one row */
    TableView index; /* row r * partition_count + p is partition p of row r of `runs` */
    TableView log;
    TableView branches, futures; /* a row for each of `runs`; zeroed if those are not branches */
    TableView key_index, key_runs, key_numbers, key_texts; /* zeroed if there are no keys */
    const TableView *series;
} Canonical;

/* `path` is the file or its folder. A missing file is ORR_BAD_INPUT. A file that is damaged, of a
 * newer format or not Orrery's is ORR_DAMAGED. */
orr_status canonical_open(const char *path, Canonical **canonical, Error *error);
/* Accepts NULL. */
void canonical_close(Canonical *canonical);

/* Reads the embedded files, and checks each against its hash. Free `inputs` after a failure too. */
orr_status canonical_inputs(Canonical *canonical, Inputs *inputs, const char **recipe,
                            Error *error);
/* Returns false if /inputs has been removed, as an author whose data are private might do. */
bool canonical_has_inputs(const Canonical *canonical);
/* Checks the embedded files against their hashes, and the log's identity and level against
 * /inputs. */
orr_status canonical_check_inputs(Canonical *canonical, Error *error);
/* Finds the name of the plug-in library that the log was made with, or NULL if there was none. */
orr_status canonical_plugin(Canonical *canonical, const char **name, Error *error);
orr_status canonical_manifest(Canonical *canonical, const char **json, Error *error);

/* Loads the experiment that made the log. `log`, unless NULL, replaces its log level. `plugin` is
 * the path that its plug-in library has now, or NULL. */
orr_status canonical_experiment(Canonical *canonical, const LogLevel *log, const char *plugin,
                                Experiment **experiment, Error *error);

/* Does the same from a path. The file needs only the root's attributes and /inputs, so an
 * unfinished folder's marker will do. */
orr_status canonical_read_experiment(const char *path, const LogLevel *log, const char *plugin,
                                     Experiment **experiment, Error *error);

#endif
