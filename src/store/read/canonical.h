/* A canonical log, open for reading: see docs/format.md. The file may be hostile, so whatever is
 * given here has been checked, and is safe to index by. Rows are read through cursors, on any
 * number of threads; all else calls HDF5 unguarded, and is for one thread at a time. */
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
enum { SERIES_RUN, SERIES_TURN, SERIES_VALUE };

typedef struct Canonical {
    FileView file;
    int64_t format_version, stream_version;
    const char *orrery_version, *identity;
    LogLevel log_level;

    Schema schema; /* as a replay needs it: with no inverses, state lists or payloads */
    uint32_t partition_count;
    const Param *params; /* with no values */
    uint32_t param_count;
    Observers observers; /* the results and the series alone */

    TableView runs;  /* at least one row */
    TableView index; /* row r * partition_count + p is partition p of row r of `runs` */
    TableView log;
    const TableView *series;
} Canonical;

/* `path` is the file or its folder. One that is not there is ORR_BAD_INPUT; one that is damaged, of
 * a newer format or not Orrery's is ORR_DAMAGED. */
orr_status canonical_open(const char *path, Canonical **canonical, Error *error);
/* Accepts NULL. */
void canonical_close(Canonical *canonical);

/* The embedded files, each checked against its hash. Free `inputs` after a failure too. */
orr_status canonical_inputs(Canonical *canonical, Inputs *inputs, const char **recipe,
                            Error *error);
/* False if /inputs has been taken out, as by an author whose data are private. */
bool canonical_has_inputs(const Canonical *canonical);
/* Holds the embedded files to their hashes, and the identity and the log level to /inputs. */
orr_status canonical_check_inputs(Canonical *canonical, Error *error);
/* The name of the plug-in library that it was made with, or NULL. */
orr_status canonical_plugin(Canonical *canonical, const char **name, Error *error);
orr_status canonical_manifest(Canonical *canonical, const char **json, Error *error);

/* The experiment that made it, with `log` in place of its level unless that is NULL. `plugin` is
 * where its plug-in library lies now, or NULL: see Inputs.stand_in. */
orr_status canonical_experiment(Canonical *canonical, const LogLevel *log, const char *plugin,
                                Experiment **experiment, Error *error);

/* The same of a file that needs only the root's attributes and /inputs. */
orr_status canonical_read_experiment(const char *path, const LogLevel *log, const char *plugin,
                                     Experiment **experiment, Error *error);

#endif
