/* Series, time averages, batches, invariants and results. */
#ifndef ORRERY_ENGINE_OBSERVE_H
#define ORRERY_ENGINE_OBSERVE_H

#include "engine/partition.h"

/* These serve what Partition.measures holds. False when memory runs out. */
bool observe_init(Partition *part);
void observe_free(Partition *part);
/* A section of a checkpoint, which is empty for a model that needs none of it. */
void observe_save(Partition *part, Buffer *buffer);
bool observe_load(Partition *part, Reader *reader);

/* Whether a sample or the end of a batch falls on `turn` or before it. */
static inline bool observe_is_due(const Partition *part, int64_t turn)
{
    return part->next_sample <= turn || part->measures.batch_end <= turn;
}

/* Takes what is due up to and including `turn`, for turns that the clock skips. It reads the world
 * as it is, and moves its clock to each sample in turn. */
bool observe_skipped_turns(Partition *part, int64_t turn);

/* Partition.observers, as a constant where native code can have it so. */
ALWAYS_INLINE const PartitionProgram *observers_of(const Partition *part,
                                                   const Specialization *spec)
{
    return spec->partition_count == 1 ? spec->partitions : part->observers;
}

ALWAYS_INLINE bool observe_averages(Partition *part)
{
    return part->backend->run(part, part->observers->averages, HANDLE_NONE);
}

/* At a turn's close: its samples, its time averages, the invariants and `stop_when`. */
bool observe_turn_in_full(Partition *part);
/* Its two halves. Between them, Time Warp undoes what lies beyond the turn that stops the run. */
bool observe_turn_but_last_sample(Partition *part, bool *stops);
bool observe_last_sample(Partition *part);

/* As observe_turn_in_full. Most turns of an event-driven model have only time averages to keep. */
ALWAYS_INLINE bool observe_turn(Partition *part, const Specialization *spec, RunRoutine *run)
{
    const PartitionProgram *observers = observers_of(part, spec);
    if (UNLIKELY(observe_is_due(part, part->world.turn)) || observers->invariants ||
        observers->stop_when)
        return observe_turn_in_full(part);
    return !observers->averages || run(part, observers->averages, HANDLE_NONE);
}

/* At the end, fills in this partition's results. */
bool observe_results(Partition *part);

#endif
