/* One partition of one run. The engine does no I/O and starts no threads; partitions share only
 * the model, so any number may run side by side. */
#ifndef ORRERY_ENGINE_ENGINE_H
#define ORRERY_ENGINE_ENGINE_H

#include "base/buffer.h"
#include "base/team.h"
#include "engine/outcome.h"
#include "model/parallel_method.h"
#include "world/view.h"

typedef struct Partition Partition;

/* The model's code compiled for one log level and metrics setting: see codegen/native.h. */
typedef struct Backend Backend;

/* What makes a run a branch: see engine/branch.h. The run's seed is then its trunk's. */
typedef struct BranchOptions {
    int64_t at;                /* the trunk's last turn */
    const Value *trunk_params; /* the run's own take over after that turn */
    uint64_t seed;             /* of the streams after that turn */
    bool logs_trunk;           /* if not, the sink gets only the rows of later turns */
} BranchOptions;

/* The last line that a model printed: its turn, and its number from 1 in that turn. */
typedef struct PrintMark {
    int64_t turn, line;
} PrintMark;

static inline bool print_mark_is_before(PrintMark a, PrintMark b)
{
    return a.turn < b.turn || (a.turn == b.turn && a.line < b.line);
}

/* For a run that is executed again because it failed on several lanes. */
typedef struct Redo {
    bool is_on;
    int64_t turn;      /* from which it uses one lane */
    PrintMark printed; /* No line up to this is printed again, even if `is_on` is false. */
} Redo;

typedef struct RunOptions {
    uint64_t seed;
    const Value *params; /* one for each of the model's; copied */
    LogLevel log;
    LogSink sink; /* unused at LOG_NONE */
    bool metrics;
    const Backend *backend;          /* NULL for the interpreter */
    void (*print)(const char *line); /* shows what the model prints; may be NULL */
    const BranchOptions *branch;     /* or NULL */
    Redo redo;
} RunOptions;

/* Works out settings[id - 1] for each of the model's. ORR_BAD_INPUT if one fails, by overflow say.
 */
orr_status engine_settings(const Model *model, const Value *params, Value *settings, Error *error);

/* Refuses params that make a count, a topology or `turns` impossible, with ORR_BAD_INPUT. */
orr_status engine_check(const Model *model, const Value *params, Error *error);

/* Refuses, in the same way, params that differ from the trunk's in what is fixed when a run starts,
 * or that end the run before it can branch. It gives the branch's last turn. */
orr_status engine_check_branch(const Model *model, const Value *params, const BranchOptions *branch,
                               int64_t *last_turn, Error *error);

/* Gives a warning, in `arena`, if these params leave no time after the warm-up; otherwise it leaves
 * `warning` alone. The params must have passed engine_check. */
orr_status engine_warn_of_warmup(const Model *model, const Value *params, Arena *arena,
                                 const char **warning, Error *error);

/* A partition before turn 0. It fails only for want of memory. */
orr_status partition_new(const Model *model, uint32_t index, const RunOptions *options,
                         Partition **partition, Error *error);
void partition_free(Partition *part);

/* Runs whole turns until turn `until` has closed, the run ends, or about `effort` steps, deliveries
 * and turns are spent (INT64_MAX for no bound on either). Where it pauses changes nothing.
 *
 * A fault of the model ends the partition with a failed outcome, and is ORR_OK here. So is running
 * out of memory, which partition_ran_out_of_memory tells apart. Any other status is the sink's. */
orr_status partition_advance(Partition *part, int64_t until, int64_t effort, Error *error);

/* Any thread may call these two, while the partition exists. The first makes partition_advance
 * return at the close of the turn. The second fails the run wherever it is, as having timed out; it
 * reaches into any loop, but not into an agent's C code. */
void partition_request_pause(Partition *part);
void partition_interrupt(Partition *part);
/* The turn in progress, or the last one closed. Any thread may ask, for a display of progress. */
int64_t partition_peek_turn(const Partition *part);
bool partition_was_interrupted(const Partition *part);

/* Changes the back end between turns. Both work on the same state. NULL is the interpreter. */
void partition_set_backend(Partition *part, const Backend *backend);

/* With no log, a turn may take its steps and writes out of order. That changes no outcome, but it
 * shows in the world that a failure leaves. So whoever may read that world calls this first,
 * between turns. From then on the back end is the interpreter. */
void partition_keep_order(Partition *part);

/* Lends the partition a team, or with NULL takes it back, between calls to partition_advance. The
 * team and the method change nothing but the time that the run takes. */
void partition_set_team(Partition *part, Team *team, ParallelMethod method);
/* Lanes in a phase go past the step at which one thread would have failed, so they cannot tell the
 * counters and the log of that moment. If this is true, the outcome is void. Execute the run again,
 * from any earlier point, with `redo` among its options. That may ask for a redo in its turn, but
 * only of an earlier turn. */
bool partition_needs_redo(const Partition *part, Redo *redo);
/* The last line that this execution of the run, or an earlier one, has printed. */
PrintMark partition_printed(const Partition *part);

/* The next three functions take a live entity of this partition.
 *
 * The turn of the entity's next step, or TURN_FOREVER. */
int64_t partition_next_step(const Partition *part, uint32_t machine, int64_t id);
/* One more step in the turn just closed, with its cascade. Not for an entity that is passive or
 * not yet activated, nor once the partition has ended. A fault ends it, as above. */
void partition_step_entity(Partition *part, uint32_t machine, int64_t id);
/* An agent's struct; NULL for any other entity. */
const void *partition_agent(const Partition *part, uint32_t machine, int64_t id);

bool partition_ended(const Partition *part);
/* Whether it failed for want of memory. If so, another attempt may succeed. */
bool partition_ran_out_of_memory(const Partition *part);
/* The last turn closed; -1 before turn 0. */
int64_t partition_turn(const Partition *part);
int64_t partition_last_turn(const Partition *part);
/* Whether the model has a `stop_when`. */
bool partition_may_stop_early(const Partition *part);
const World *partition_world(Partition *part);
/* The neighbours in a machine's topology, once its entities have been made. */
const struct Adjacency *partition_adjacency(const Partition *part, uint32_t machine);

/* Final once it has ended; before that, only the counters and metrics. The partition owns it. */
const Outcome *partition_outcome(Partition *part);

/* Appends a checkpoint of a partition that has closed turn 0 and not ended. It serves either wake
 * queue and either back end. The sink's block is the caller's to save. */
orr_status partition_save(Partition *part, Buffer *checkpoint, Error *error);

/* Loads a checkpoint into a new partition of the same run. The bytes are not trusted. After a
 * failure, free it. */
orr_status partition_load(Partition *part, Reader *checkpoint, Error *error);

#endif
