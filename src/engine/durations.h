/* What a run notices of its dwells and delays, for its warnings. None of it changes the run. */
#ifndef ORRERY_ENGINE_DURATIONS_H
#define ORRERY_ENGINE_DURATIONS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "model/program.h"

/* The totals of one float dwell or delay, in turns. */
typedef struct RoundingTotals {
    double wanted, given;
} RoundingTotals;

enum { NEGATIVE_DWELLS_SHOWN = 16 };

typedef struct DurationNotes {
    RoundingTotals *rounding; /* one for each of Model.rounded */
    /* In the order of the scenario's lines, so it does not matter which lane met one first. */
    uint32_t negative_sites[NEGATIVE_DWELLS_SHOWN];
    uint32_t negative_count;
} DurationNotes;

/* Rounds a float dwell or delay to whole turns. `least` is 1 for a dwell, and 0 for a delay. */
double durations_round(const Model *model, double wanted, double least);

COLD void durations_note_negative(DurationNotes *notes, const Program *program, uint32_t site);

/* How many warnings durations_describe gives. */
size_t durations_count_warnings(const DurationNotes *notes, const Model *model);
/* Fills `warnings`, with NULL for a text that there was no memory for. Texts may repeat. They hold
 * no figures, so that a sweep shows each only once. */
void durations_describe(const DurationNotes *notes, const Model *model, Arena *arena,
                        const char **warnings);

/* The notes end a checkpoint, and take no bytes if there are none. */
void durations_save(const DurationNotes *notes, const Model *model, Buffer *buffer);
void durations_load(DurationNotes *notes, const Model *model, Reader *reader);

#endif
