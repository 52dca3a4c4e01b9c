/* The names of the files in an output folder. A file is Orrery's only if it has one of these. */
#ifndef ORRERY_STORE_LAYOUT_H
#define ORRERY_STORE_LAYOUT_H

#include "base/sealed.h"

#define CANONICAL_NAME "canonical.h5"
#define RESULTS_NAME "results.csv"
#define SUMMARY_NAME "summary.csv"
#define MANIFEST_NAME "manifest.json"
#define METRICS_JSON_NAME "metrics.json"
#define METRICS_CSV_NAME "metrics.csv"
#define PARTS_NAME "parts"
/* It holds the lock, the inputs, and an empty receipt for each sealed piece of
 * work, by which one that goes missing is noticed. */
#define PRIVATE_NAME ".orrery"

typedef enum WorkKind { WORK_FILE_PART, WORK_FILE_CHECKPOINT } WorkKind;

/* A file in parts/. */
typedef struct WorkName {
    WorkKind kind;
    uint32_t shard;  /* that wrote a part */
    uint64_t number; /* a part's is random, and a checkpoint's is its task */
} WorkName;

bool work_name_parse(const char *text, WorkName *name);
bool work_receipt_parse(const char *text, WorkName *name);
orr_status work_path(const char *folder, WorkName name, Path *path, Error *error);

/* Receipts serve warnings alone, so these pass over failures. */
void work_add_receipt(const char *folder, WorkName name);
/* Removes the file and its receipt. Gives whether it had one. */
bool work_remove(const char *folder, WorkName name);

/* Calls `visit` for each name in folder/inner, if that exists, until one fails. */
typedef orr_status (*NameVisitor)(void *context, const char *name, const char *path, Error *error);
orr_status layout_visit(const char *folder, const char *inner, NameVisitor visit, void *context,
                        Error *error);

#endif
