/* A partition between turns, as bytes: the world, then all that the engine keeps beside it. What
 * can be worked out again is left out: topologies, registers and the queue of wakes. */
#include "engine/agent/agent.h"
#include "engine/messages.h"
#include "engine/networks.h"
#include "engine/observe.h"
#include "engine/population.h"
#include "engine/resource/resource.h"
#include "engine/settings.h"
#include "engine/warp/warp.h"
#include "world/snapshot.h"

/* Only a checkpoint that has a print mark is of version 2. */
enum { CHECKPOINT_VERSION = 1, VERSION_WITH_MARK = 2 };

/* Counts that no run reaches, so that adding to one that was loaded cannot overflow. */
#define COUNT_MAX (INT64_MAX / 8)

enum { COUNTER_COUNT = 9 };

static int64_t *counter(Partition *part, size_t index)
{
    Counters *counters = &part->lane.counters;
    QueueMetrics *queue = &part->outcome.queue;
    int64_t *all[COUNTER_COUNT] = {&counters->steps,
                                   &counters->messages_delivered,
                                   &counters->messages_dropped,
                                   &counters->mailbox_drops,
                                   &counters->cascade_loops_detected,
                                   &queue->peak_queued,
                                   &queue->processed,
                                   &queue->overflowed,
                                   &part->queued};
    return all[index];
}

static void save_counters(Partition *part, Buffer *buffer)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        buffer_put_i64(buffer, *counter(part, i));
    for (size_t i = 0; part->slot_counts && i < WHEEL_SLOTS; i++)
        buffer_put_i64(buffer, part->slot_counts[i]);
    for (uint32_t i = 0; i < part->model->schema.route_count; i++)
        buffer_put_i64(buffer, part->guards[i].looped | part->guards[i].too_deep << 1 |
                                   part->guards[i].overflowed << 2);
}

static bool load_counters(Partition *part, Reader *reader)
{
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        *counter(part, i) = reader_i64(reader, 0, COUNT_MAX);
    for (size_t i = 0; part->slot_counts && i < WHEEL_SLOTS; i++)
        part->slot_counts[i] = reader_i64(reader, 0, COUNT_MAX);
    for (uint32_t i = 0; i < part->model->schema.route_count; i++) {
        int64_t guards = reader_i64(reader, 0, part->agents ? 7 : 3);
        part->guards[i].looped = guards & 1;
        part->guards[i].too_deep = guards & 2;
        part->guards[i].overflowed = guards & 4;
    }
    return true;
}

static void save_streams(Partition *part, Buffer *buffer)
{
    for (size_t i = 0; i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        int64_t at = 0;
        for (Handle who; (who = world_next_entity(&part->world, &part->spec.layout, machine,
                                                  &at)) != HANDLE_NONE;)
            buffer_put(buffer, &part->runtimes[machine].streams[handle_row(who)], sizeof(Stream));
    }
}

static void load_runtime(Partition *part, uint32_t machine, Reader *reader)
{
    const EntityTable *table = &part->world.tables[machine];
    MachineRuntime *runtime = &part->runtimes[machine];
    bool has_wakes = part->spec.machines[machine].is_agent ||
                     (part->spec.regime.work != WORK_TURN && part->spec.machines[machine].step);
    for (uint32_t row = 0; row < table->rows; row++) { /* just loaded, so in order of id */
        Stream *stream = &runtime->streams[row];
        reader_get(reader, stream, sizeof *stream);
        bool can_wake = has_wakes && !part->model->schema.states[table->state[row]].passive;
        reader->failed |=
            (stream->a | stream->b) == 0 || (!can_wake && table->wake[row] != TURN_FOREVER);
        if (runtime->pending)
            runtime->pending[row] = false; /* until load_activations says otherwise */
        if (runtime->next_state)
            runtime->next_state[row] = table->state[row];
    }
    if (part->model->populations[machine].topology.kind != TOPOLOGY_NONE)
        reader->failed |= table->count != settings_count(part->model, part->settings, machine);
    /* Fixed networks are built again on the entities of turn 0. */
    reader->failed |= table->next_id < settings_count(part->model, part->settings, machine);
}

static bool load_streams(Partition *part, Reader *reader)
{
    for (size_t i = 0; i < part->machines.count; i++)
        load_runtime(part, part->machines.items[i], reader);
    return true;
}

static void save_activations(Partition *part, Buffer *buffer)
{
    buffer_put_u64(buffer, part->activations.count);
    for (size_t i = 0; i < part->activations.count; i++) {
        EntityRef who = part->activations.items[i];
        buffer_put_i64(buffer, who.machine);
        buffer_put_i64(buffer, handle_id(who.handle));
        buffer_put_i64(buffer,
                       world_is_live(&part->world, &part->spec.layout, who.machine, who.handle) &&
                           part->runtimes[who.machine].pending[handle_row(who.handle)]);
    }
}

static bool load_activations(Partition *part, Reader *reader)
{
    for (size_t count = reader_count(reader, 3 * sizeof(int64_t)); count > 0; count--) {
        uint32_t machine = (uint32_t)reader_i64(reader, 0, part->model->schema.machine_count - 1);
        Handle who = world_load_handle(&part->world, machine, reader);
        bool live = world_is_live(&part->world, &part->spec.layout, machine, who);
        bool pending = reader_i64(reader, 0, live);
        reader->failed |= who == HANDLE_NONE || !part->runtimes[machine].pending;
        if (reader->failed)
            break;
        if (pending)
            part->runtimes[machine].pending[handle_row(who)] = true;
        if (!array_push(&part->activations, (EntityRef){machine, who}))
            return false;
    }
    return true;
}

typedef struct SaveContext {
    Partition *part;
    Buffer *buffer;
} SaveContext;

static bool save_envelope(void *context, int64_t due, const Entry *envelope)
{
    const Specialization *spec = &((SaveContext *)context)->part->spec;
    Buffer *buffer = ((SaveContext *)context)->buffer;
    if (entry_tag(envelope) & TAG_WAKE)
        return true;
    uint32_t route = envelope_route(envelope);
    buffer_put_i64(buffer, due);
    buffer_put_i64(buffer, route);
    buffer_put_i64(buffer, (entry_tag(envelope) & TAG_JOINED) != 0);
    buffer_put_i64(buffer, handle_id_or_none(envelope->target));
    buffer_put_i64(buffer,
                   spec->carries_sender ? handle_id(envelope_sender(spec, envelope)) : HANDLE_NONE);
    if (spec->regime.order == ORDER_KEYED)
        buffer_put_i64(buffer, envelope_turn_sent(spec, envelope));
    for (uint32_t i = 0; i < spec->layout.schema.routes[route].payload_count; i++) {
        bool is_entity = spec->routes[route].payload[i].kind == TYPE_ENTITY;
        buffer_put_i64(buffer,
                       is_entity ? handle_id_or_none(envelope->words[i].i) : envelope->words[i].i);
    }
    return true;
}

static void save_envelopes(Partition *part, Buffer *buffer)
{
    buffer_put_i64(buffer, part->envelopes);
    agenda_filter(&part->agenda, part->spec.width, save_envelope, &(SaveContext){part, buffer});
}

static void load_payload(Partition *part, uint32_t route, Entry *envelope, Reader *reader)
{
    for (uint32_t i = 0; i < part->model->schema.routes[route].payload_count; i++) {
        Type type = part->spec.routes[route].payload[i];
        if (type.kind == TYPE_ENTITY) {
            envelope->words[i].i = world_load_handle(&part->world, type.machine, reader);
        } else {
            envelope->words[i].i = (int64_t)reader_u64(reader);
            reader->failed |= !world_import(&part->world, type, &envelope->words[i]);
        }
    }
}

static bool load_envelope(Partition *part, Reader *reader)
{
    const Schema *schema = &part->model->schema;
    int64_t due = reader_i64(reader, part->world.turn + 1, TURN_MAX + 1);
    uint32_t route = (uint32_t)reader_i64(reader, 0, (int64_t)schema->route_count - 1);
    uint32_t tag = reader_i64(reader, 0, 1) ? route | TAG_JOINED : route;
    if (reader->failed)
        return true;
    reader->failed |=
        schema->machines[schema->routes[route].recipient].partition != part->world.partition;
    Entry *envelope = agenda_push(&part->agenda, due, tag, part->spec.width);
    if (!envelope)
        return false;
    Handle target = world_load_handle(&part->world, schema->routes[route].recipient, reader);
    Handle sender = world_load_handle(&part->world, schema->routes[route].sender, reader);
    bool is_keyed = part->spec.regime.order == ORDER_KEYED;
    envelope_address(&part->spec, envelope, target, sender,
                     is_keyed ? reader_i64(reader, 0, part->world.turn) : 0);
    load_payload(part, route, envelope, reader);
    return true;
}

static bool load_envelopes(Partition *part, Reader *reader)
{
    part->agenda.wheel.now = part->world.turn;
    part->envelopes = (int64_t)reader_count(reader, 5 * sizeof(int64_t));
    for (int64_t i = 0; i < part->envelopes && !reader->failed; i++)
        if (!load_envelope(part, reader))
            return false;
    return true;
}

static void save_observers(Partition *part, Buffer *buffer)
{
    const Observers *observers = &part->model->observers;
    for (uint32_t i = 0; i < observers->series_count; i++)
        buffer_put(buffer, part->series[i].items, part->series[i].count * sizeof(double));
    buffer_put(buffer, part->averages, observers->average_count * sizeof(TimeAverage));
    for (uint32_t i = 0; i < observers->tally_count; i++)
        tally_save(&part->tallies[i], buffer);
}

static bool load_series(Partition *part, Samples *series, Reader *reader)
{
    size_t count = (size_t)(part->world.turn / part->outcome.every) + 1;
    reader->failed |= count > reader->left / sizeof(double) || count > MAX_SAMPLES;
    if (reader->failed)
        return true;
    if (!array_reserve(series, count))
        return false;
    reader_get(reader, series->items, count * sizeof(double));
    series->count = count;
    part->next_sample = (int64_t)count * part->outcome.every;
    return true;
}

static bool load_observers(Partition *part, Reader *reader)
{
    const Observers *observers = &part->model->observers;
    for (uint32_t i = 0; i < observers->series_count; i++)
        if (observers->series[i].partition == part->world.partition &&
            !load_series(part, &part->series[i], reader))
            return false;
    reader_get(reader, part->averages, observers->average_count * sizeof(TimeAverage));
    for (uint32_t i = 0; i < observers->tally_count; i++)
        if (!tally_load(&part->tallies[i], reader))
            return false;
    return true;
}

/* A run that is being executed again may have printed lines of later turns. */
static void save_header(Partition *part, Buffer *buffer)
{
    PrintMark printed = partition_printed(part);
    bool has_mark = printed.turn > part->world.turn;
    buffer_put_i64(buffer, has_mark ? VERSION_WITH_MARK : CHECKPOINT_VERSION);
    if (has_mark)
        buffer_put(buffer, &printed, sizeof printed);
}

static bool load_header(Partition *part, Reader *reader)
{
    PrintMark printed = {0};
    if (reader_i64(reader, CHECKPOINT_VERSION, VERSION_WITH_MARK) == VERSION_WITH_MARK)
        reader_get(reader, &printed, sizeof printed);
    if (print_mark_is_before(part->parallel.redo.printed, printed))
        part->parallel.redo.printed = printed;
    return true;
}

static void save_world(Partition *part, Buffer *buffer)
{
    buffer_put_i64(buffer, STREAM_VERSION);
    buffer_put_i64(buffer, part->world.turn);
    world_save(partition_world(part), buffer);
}

static bool load_world(Partition *part, Reader *reader)
{
    reader_i64(reader, STREAM_VERSION, STREAM_VERSION);
    part->outcome.turn = part->world.turn = reader_i64(reader, 0, part->last_turn - 1);
    return world_load(&part->world, reader);
}

static void save_durations(Partition *part, Buffer *buffer)
{
    durations_save(&part->lane.durations, part->model, buffer);
}

static bool load_durations(Partition *part, Reader *reader)
{
    durations_load(&part->lane.durations, part->model, reader);
    return true;
}

/* A load returns false when memory runs out, and fails the reader for anything else. The durations
 * must stay last, as they may be absent. */
static const struct {
    void (*save)(Partition *, Buffer *);
    bool (*load)(Partition *, Reader *);
} SECTIONS[] = {{save_header, load_header},           {save_world, load_world},
                {save_streams, load_streams},         {save_counters, load_counters},
                {save_activations, load_activations}, {save_envelopes, load_envelopes},
                {save_observers, load_observers},     {observe_save, observe_load},
                {agents_save, agents_load},           {resources_save, resources_load},
                {save_durations, load_durations}};

orr_status partition_save(Partition *part, Buffer *checkpoint, Error *error)
{
    if (!warp_leave(part) || !next_outbox_put_back(part))
        return error_no_memory(error);
    for (size_t i = 0; i < LENGTH_OF(SECTIONS); i++)
        SECTIONS[i].save(part, checkpoint);
    return checkpoint->failed ? error_no_memory(error) : ORR_OK;
}

orr_status partition_load(Partition *part, Reader *checkpoint, Error *error)
{
    checkpoint->failed |= partition_ended(part);
    for (size_t i = 0; i < LENGTH_OF(SECTIONS) && !checkpoint->failed; i++)
        if (!SECTIONS[i].load(part, checkpoint))
            return error_no_memory(error);
    if (checkpoint->failed)
        return error_set(error, ORR_DAMAGED, "the checkpoint is damaged, or is of another run");
    part->lane.log.error = error;
    if (!partition_build_topologies(part) || !networks_resume(part) || !wake_rebuild(part) ||
        !branch_resume(part))
        return error_no_memory(error);
    return part->lane.log.status;
}
