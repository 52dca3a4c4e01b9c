/* Finds out what an output folder holds, and for which experiment. Nothing here changes it. */
#ifndef ORRERY_STORE_FOLDER_CONTENTS_H
#define ORRERY_STORE_FOLDER_CONTENTS_H

#include "store/folder.h"
#include "store/merge/manifest.h"

/* The outputs, in the order in which they are removed. The first marks a folder as finished, and
 * the last marks it as Orrery's. */
static const char *const OUTPUT_NAMES[] = {CANONICAL_NAME,    RESULTS_NAME,     SUMMARY_NAME,
                                           METRICS_JSON_NAME, METRICS_CSV_NAME, COMPARISON_NAME,
                                           MANIFEST_NAME};

typedef struct MarkerName {
    char text[64];
} MarkerName;

/* What a folder holds, as seen by the experiment that wants to write to it. */
typedef struct FolderContents {
    bool ours;        /* Orrery has written here */
    bool other;       /* it wrote for another experiment */
    bool other_build; /* it wrote for this one, with other rules, formats or random streams */
    bool has_marker;  /* this experiment's marker is there */
    bool has_canonical, finished;
    bool has_old_log;         /* its canonical log can be read, and is another experiment's */
    bool partial;             /* its outputs are those of a partial merge */
    OptionalOutputs optional; /* those that are ours too, if they are there */
    HashText identity;        /* of the experiment that asks */
    uint64_t key;             /* of its parts */
    MarkerName marker;
} FolderContents;

/* Calls HDF5. */
orr_status folder_examine(const char *folder, const Experiment *experiment,
                          FolderContents *contents, Error *error);

/* Whether it is another experiment's, and can become that of the one which asks. */
static inline bool folder_can_grow(const FolderContents *contents)
{
    return contents->ours && contents->other && (contents->has_old_log || !contents->has_canonical);
}

/* False if the path would be too long. */
bool folder_inner_path(const char *folder, const char *name, Path *path);
bool folder_has_file(const char *folder, const char *name);

/* A study's folder has no runs of its own, but a folder for each round. */
bool folder_is_study(const char *folder);
orr_status folder_refuse_study(const char *folder, Error *error);

OptionalOutputs optional_outputs(const Experiment *experiment);
/* Whether an experiment with these optional outputs writes the output of that name. */
bool output_is_written(OptionalOutputs optional, const char *name);

#endif
