#include "engine/wake.h"

static bool is_envelope(void *context, int64_t due, const Entry *entry)
{
    (void)context;
    (void)due;
    return !(entry_tag(entry) & TAG_WAKE);
}

/* An entity's wake is always in the future between turns. Should it not be, this keeps the entity
 * from sleeping for ever, and the run warns of it. */
static bool arm_overdue(Partition *part, uint32_t machine, Handle who)
{
    part->found_unarmed = true;
    return wake_arm(part, &part->spec, machine, who, part->world.turn + 1);
}

static bool enqueue_machine(Partition *part, uint32_t machine)
{
    const World *world = &part->world;
    part->runtimes[machine].scan_turn = 0;
    bool queued = true;
    int64_t at = 0;
    for (Handle who;
         queued && (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;) {
        int64_t when = world->tables[machine].wake[handle_row(who)];
        if (when <= world->turn)
            queued = arm_overdue(part, machine, who);
        else if (when != TURN_FOREVER)
            queued = wake_enqueue(part, &part->spec, machine, who, when);
    }
    return queued;
}

bool wake_rebuild(Partition *part)
{
    if (!next_outbox_put_back(part))
        return false;
    agenda_filter(&part->agenda, part->spec.width, is_envelope, NULL);
    part->stale = part->scan_turn = 0;
    for (size_t i = 0; i < part->machines.count; i++)
        if (!enqueue_machine(part, part->machines.items[i]))
            return false;
    return true;
}

bool wake_purge_stale(Partition *part)
{
    return part->stale <= part->world.live + part->envelopes || wake_rebuild(part);
}
