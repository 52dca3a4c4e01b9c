/* Finding a busy machine's due entities by a scan of its wake column.
 *
 * Where a good part of a machine steps in turn after turn, it is quicker to look at every entity's
 * wake than to queue the wakes, take them back and sort them. So the machine's next turn gets a
 * scan, and wakes for that turn get no entry on the agenda. One spare entry makes the turn come.
 *
 * Partition.stale is always the agenda's wake entries less the valid wakes, so while a scan is
 * planned it may be negative. */
#ifndef ORRERY_ENGINE_SCAN_H
#define ORRERY_ENGINE_SCAN_H

#include "engine/partition.h"

enum { SCAN_LEAST_DUE = 64 };

/* Gives the machine's next turn a scan, if that would pay. Call it once in each turn in which at
 * least SCAN_LEAST_DUE are listed, before they step. */
bool scan_plan(Partition *part, uint32_t machine);

/* Call it once the turn's entries have been taken. For each machine that has a scan, it lists the
 * due afresh, in order of id, and corrects `taken`, the count of valid entries. False when memory
 * runs out. */
bool scan_list_due(Partition *part, int64_t *taken);

ALWAYS_INLINE bool scan_is_planned(const Partition *part)
{
    return part->scan_turn > part->world.turn;
}

#endif
