#include "engine/warp/rollback.h"

#include "engine/agent/agent.h"
#include "engine/warp/mail.h"

bool warp_save_lists(WarpLane *lane, const RoutineWrites *writes, Handle who)
{
    ValueArray *undo = &lane->undo;
    for (uint32_t i = 0; i < writes->list_count; i++) {
        const List *list =
            world_list(&lane->part->world, writes->fields[writes->field_count + i], who);
        if (!array_reserve(undo, undo->count + 1 + list->count))
            return warp_break(lane);
        undo->items[undo->count++].i = list->count;
        for (uint32_t at = 0; at < list->count; at++)
            undo->items[undo->count++] = *list_at(list, at);
    }
    warp_bound_memory(lane, lane->part->world.turn);
    return true;
}

/* A list's capacity never shrinks, so it has room for what it held. */
static const Value *restore_list(List *list, const Value *saved)
{
    list->count = (uint32_t)(saved++)->i;
    for (uint32_t at = 0; at < list->count; at++)
        *list_at(list, at) = *saved++;
    return saved;
}

/* The view keeps its own counts of the states that have no index. */
static void restore_state(World *world, uint32_t machine, Handle who, uint16_t state)
{
    const Machine *about = &world->layout.schema.machines[machine];
    uint16_t *cell = &world->tables[machine].state[who];
    if (!about->lists_states && !about->is_grouped) {
        world->members[*cell].count--;
        world->members[state].count++;
    }
    *cell = state;
}

/* Inverses change only at the commit, so a reference is restored as any number is. */
static void restore_field(World *world, uint32_t field, Handle who, Value value)
{
    const Layout unlogged = {world->layout.schema, LOG_NONE};
    if (world->layout.schema.fields[field].type.kind == TYPE_BOOL)
        world_set_bool(world, &unlogged, field, who, value.i);
    else
        world_set_number(world, &unlogged, field, who, value);
}

/* The reverse of warp_save. Gives the first word after those that it read. */
static const Value *restore(Partition *view, uint32_t machine, const RoutineWrites *writes,
                            Handle who, const Value *saved)
{
    World *world = &view->world;
    if (writes->state)
        restore_state(world, machine, who, (uint16_t)(saved++)->i);
    if (writes->wake)
        world->tables[machine].wake[who] = (saved++)->i;
    if (writes->stream) {
        view->runtimes[machine].streams[who] = (Stream){(uint64_t)saved[0].i, (uint64_t)saved[1].i};
        saved += 2;
    }
    const uint32_t *field = writes->fields;
    for (uint32_t i = 0; i < writes->field_count; i++)
        restore_field(world, *field++, who, *saved++);
    for (uint32_t i = 0; i < writes->list_count; i++)
        saved = restore_list(world_list(world, *field++, who), saved);
    return saved;
}

const Value *warp_restore(Partition *view, const Entry *entry, const Value *saved)
{
    const Specialization *spec = &view->spec;
    uint32_t tag = entry_tag(entry), machine = tag_machine(spec, tag);
    if (spec->machines[machine].is_agent) {
        if (tag & TAG_WAKE)
            saved = restore(view, machine, &AGENT_STEP_WRITES, entry->target, saved);
        return agents_restore(view, machine, entry->target, tag & TAG_WAKE, saved);
    }
    uint32_t routine =
        tag & TAG_WAKE ? spec->machines[machine].step : spec->routes[tag & TAG_INDEX].deliver;
    return restore(view, machine, &view->program->writes[routine], entry->target, saved);
}

void warp_undo_effects(WarpLane *lane, WarpEvent *event)
{
    event->notes_from = UINT32_MAX;
    if (event->undo_from == event->undo_end)
        return;
    const Value *sent =
        warp_restore(lane->part, event_entry(event), lane->undo.items + event->undo_from);
    for (; sent < lane->undo.items + event->undo_end; sent++)
        warp_send_anti_message(lane, *sent);
    event->undo_end = event->undo_from;
}

/* Undoes the entity's latest event, which then waits to be executed again. */
static void undo_latest(WarpLane *lane, EntityClock *clock)
{
    const Specialization *spec = &lane->part->spec;
    uint32_t number = clock->latest;
    WarpEvent *event = warp_event(lane, spec, number);
    assert(clock->turn > lane->round.gvt && event_is_executed(event));
    warp_undo_effects(lane, event);
    totals_count(&lane->totals, event, -1);
    lane->undone++;
    lane->metrics.executed += event->status == EVENT_STEPPED || event->status == EVENT_DELIVERED;
    clock->latest = event->previous;
    clock->turn = event->previous_turn;
    warp_make_pending(lane, number);
}

static bool has_passed(const WarpLane *lane, const EntityClock *clock, const WarpEvent *event)
{
    if (clock->turn != event->turn)
        return clock->turn > event->turn;
    return event_is_before(lane->part, event, warp_event(lane, &lane->part->spec, clock->latest));
}

/* Whatever the rollback leads to comes after `event`, so that cannot be cancelled meanwhile. */
void warp_make_way(WarpLane *lane, const WarpEvent *event)
{
    EntityClock *clock = warp_clock(lane, &lane->part->spec, event_entry(event));
    if (!has_passed(lane, clock, event))
        return;
    lane->metrics.rollbacks++;
    do
        undo_latest(lane, clock);
    while (has_passed(lane, clock, event));
    warp_receive_own_mail(lane);
}

static void roll_back_through(WarpLane *lane, const WarpEvent *event)
{
    EntityClock *clock = warp_clock(lane, &lane->part->spec, event_entry(event));
    lane->metrics.rollbacks++;
    while (event_is_executed(event))
        undo_latest(lane, clock);
}

void warp_annihilate(WarpLane *lane, uint32_t event)
{
    WarpEvent *met = warp_event(lane, &lane->part->spec, event);
    if (event_is_executed(met)) {
        lane->metrics.cascaded_rollbacks++;
        roll_back_through(lane, met);
    }
    met->status = EVENT_CANCELLED;
}

void warp_roll_back_to_horizon(WarpLane *lane, size_t first_event)
{
    for (size_t i = first_event; i < lane->events.count; i++) {
        const WarpEvent *event = warp_event(lane, &lane->part->spec, i);
        if (event->turn > lane->horizon && event_is_executed(event))
            roll_back_through(lane, event);
    }
    warp_receive_own_mail(lane);
}
