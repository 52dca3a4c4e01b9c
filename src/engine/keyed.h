/* `order: keyed`. A shuffle depends on all of those who are due, but a rank depends only on one
 * entity and one turn. So any lane can tell by itself which of two events comes first. */
#ifndef ORRERY_ENGINE_KEYED_H
#define ORRERY_ENGINE_KEYED_H

#include "engine/partition.h"

/* Places an entity's step in a turn, and the messages that it sends in that turn. The lowest comes
 * first. `key` is its machine's shuffle_key. No two entities of a machine share a rank. */
ALWAYS_INLINE int64_t keyed_rank(uint64_t key, int64_t turn, int64_t id)
{
    uint64_t of_turn = stream_mix(key + (uint64_t)turn * 0x9e3779b97f4a7c15U);
    return (int64_t)stream_mix(of_turn + (uint64_t)id * 0x9e3779b97f4a7c15U);
}

/* Both return false when memory runs out. */
bool keyed_order_steps(Partition *part, uint32_t machine, uint32_t *rows, size_t count);
/* Sorts by the turn sent and then by the sender's rank. The envelopes must be in the order in which
 * they were sent, which those of one sender keep. */
bool keyed_order_envelopes(Partition *part, ValueArray *envelopes);

#endif
