/* The names of the files in an output folder. A file is Orrery's only if it has one of these. */
#ifndef ORRERY_STORE_FILE_NAMES_H
#define ORRERY_STORE_FILE_NAMES_H

#include "base/sealed.h"

#define CANONICAL_NAME "canonical.h5"
#define RESULTS_NAME "results.csv"
#define SUMMARY_NAME "summary.csv"
#define COMPARISON_NAME "comparison.csv"
#define MANIFEST_NAME "manifest.json"
#define METRICS_JSON_NAME "metrics.json"
#define METRICS_CSV_NAME "metrics.csv"
#define PARTS_NAME "parts"
/* This hidden folder holds the lock, the inputs, and an empty receipt for each sealed part and
 * checkpoint. A receipt without its file shows that the file has gone missing. */
#define PRIVATE_NAME ".orrery"
/* An empty file in it says that the canonical log is to give way to the marker's experiment. */
#define GROWING_NAME "growing"

/* The outputs that only some experiments have. In another's folder, a file of such a name is the
 * user's own. */
typedef struct OptionalOutputs {
    bool metrics, comparison;
} OptionalOutputs;

typedef enum PartFileKind { FILE_PART, FILE_CHECKPOINT } PartFileKind;

/* The name of a file in parts/. */
typedef struct PartFileName {
    PartFileKind kind;
    uint32_t shard;  /* that wrote a part */
    uint64_t number; /* a part's is random, and a checkpoint's is its task */
    /* A shard's part holds no task outside these, so that other shards need not open it. Both are 0
     * if the name does not say. */
    uint64_t first_task, end_task;
} PartFileName;

/* Both return false unless `text` is exactly the name of such a file, or of its receipt. */
bool part_file_name_parse(const char *text, PartFileName *name);
bool receipt_name_parse(const char *text, PartFileName *name);
orr_status part_file_path(const char *folder, PartFileName name, Path *path, Error *error);

/* A receipt serves only to warn, so a failure to create one is ignored. */
void receipt_create(const char *folder, PartFileName name);
/* Removes the file and its receipt, ignoring failures. Returns whether there was a receipt. */
bool part_file_remove(const char *folder, PartFileName name);

/* Calls `visit` for each name in folder/inner, if that exists, until one fails. */
typedef orr_status (*NameVisitor)(void *context, const char *name, const char *path, Error *error);
orr_status list_files(const char *folder, const char *inner, NameVisitor visit, void *context,
                      Error *error);

#endif
