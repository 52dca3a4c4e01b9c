/* Finding a busy machine's due entities by a scan of its wake column.
 *
 * Where a good part of a machine steps in turn after turn, it is quicker to look at every entity's
 * wake than to queue the wakes, take them back and sort them. So the machine's next turn gets a
 * scan, and wakes for that turn get no entry on the agenda. One spare entry makes the turn come.
 *
 * Partition.stale goes on being the agenda's wake entries less the valid wakes. */
#ifndef ORRERY_ENGINE_SCAN_H
#define ORRERY_ENGINE_SCAN_H

#include "engine/partition.h"

enum { SCAN_LEAST_DUE = 64 };

/* Call this once a turn for a machine with at least SCAN_LEAST_DUE listed, before they step. */
bool scan_plan(Partition *part, uint32_t machine);

/* Lists, in order of id, the due of the machines that have a scan in this turn, whose entries have
 * been taken. It corrects `taken`, the count of those that were valid. False when memory runs out.
 */
bool scan_list_due(Partition *part, int64_t *taken);

ALWAYS_INLINE bool scan_is_planned(const Partition *part)
{
    return part->scan_turn > part->world.turn;
}

#endif
