/* Writes Slurm batch scripts and submits them with sbatch. The scripts are those in slurm/, with
 * their arguments filled in. */
#ifndef ORRERY_CLUSTER_SLURM_H
#define ORRERY_CLUSTER_SLURM_H

#include "base/buffer.h"
#include "base/error.h"

typedef enum BatchScriptKind { BATCH_SWEEP, BATCH_MERGE } BatchScriptKind;

/* Paths are absolute, so that a script can be submitted again from anywhere. */
typedef struct BatchScript {
    BatchScriptKind kind;
    bool is_study;    /* the sweep's script runs `orrery study` */
    const char *name; /* the experiment's */
    const char *program, *folder;
    const char *working_folder;   /* to go to, if an argument has a relative path; or else NULL */
    const char *const *arguments; /* of `orrery sweep` or `orrery merge` */
    size_t argument_count;
    uint64_t shards;              /* above 0 for a job array */
    const uint64_t *shard_starts; /* each shard's first run, and the end; NULL for equal shards */
    const char *after;            /* the id of a job to wait for, or NULL */
    char *const *sbatch_options;  /* the user's; ends with NULL */
} BatchScript;

typedef struct SlurmJob {
    char id[24];
    int status; /* sbatch's: 0, or with --wait the job's own */
} SlurmJob;

/* Each appends text for a shell, in which every path and name is one word. */
void slurm_script(const BatchScript *batch, Buffer *script);
void slurm_command(const BatchScript *batch, Buffer *command);

/* Writes the script into the folder and calls sbatch, whose own complaints go to standard error. */
orr_status slurm_submit(const BatchScript *batch, SlurmJob *job, Error *error);

/* Finds a job of this user's that is waiting or running, and whose script is in the folder. If
 * squeue cannot be asked, there is none. */
bool slurm_find_job(const char *folder, SlurmJob *job);

#endif
