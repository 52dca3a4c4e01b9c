/* Sorting, sampling and summarising the buffers in which code computes collections. */
#ifndef ORRERY_ENGINE_BUFFER_H
#define ORRERY_ENGINE_BUFFER_H

#include "engine/lane.h"
#include "numeric/stream.h"

/* Points `lane->buffers` at a set of `count` for the lane's present depth of spawns, so that a
 * child's code leaves its spawner's collections alone. False when memory runs out. */
bool lane_select_buffers(Lane *lane, uint32_t count);

/* Turns pairs into their values, by rising key. Equal keys keep their order, and NaNs come last.
 * False when memory runs out. */
bool buffer_sort_pairs(ValueArray *buffer, bool float_keys);
/* The same, in linear time, for keys that are spread evenly over the ints. */
bool buffer_sort_hashed_pairs(ValueArray *buffer);
void buffer_shuffle(ValueArray *buffer, Stream *stream);

/* What a sample is drawn from: the ints below `size`, or else the live entities of a machine that
 * can be dropped, of which there are `size`. */
typedef struct SampleFrame {
    uint64_t size;
    const EntityTable *droppable;
} SampleFrame;

/* Fills the buffer with `wanted` different members in random order, in time that follows `wanted`,
 * which is at most the frame's size. False when memory runs out. */
bool buffer_sample(ValueArray *buffer, SampleFrame frame, size_t wanted, Stream *stream,
                   SortScratch *scratch);

/* With n - 1. NaN of fewer than two values. */
double buffer_sd(const ValueArray *buffer);
/* Of sorted floats, interpolated between the two nearest ranks. NaN of none, or if any is NaN. */
double buffer_quantile(const ValueArray *sorted, double share);

#endif
