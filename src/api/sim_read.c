/* Reading a sim: its counters, its entities by name and id, and its results. */
#include <inttypes.h>
#include <string.h>

#include "api/objects.h"
#include "input/suggest.h"

_Static_assert((int)ORR_WHEEL_TIERS == METRIC_TIERS && (int)ORR_WHEEL_SLOTS == METRIC_SLOTS,
               "the metrics are handed out as they are");

int64_t orr_sim_time(const orr_sim *sim)
{
    return sim->totals.turns;
}

bool orr_sim_ended(const orr_sim *sim)
{
    return sim->ended;
}

orr_counters orr_sim_counters(const orr_sim *sim)
{
    const Counters *totals = &sim->totals.counters;
    orr_counters counters = {.steps = totals->steps,
                             .messages_delivered = totals->messages_delivered,
                             .messages_dropped = totals->messages_dropped,
                             .mailbox_drops = totals->mailbox_drops,
                             .cascade_loops_detected = totals->cascade_loops_detected};
    for (uint32_t i = 0; i < sim->model->partition_count; i++) {
        const QueueMetrics *queue = &partition_outcome(sim->partitions[i])->queue;
        counters.processed += queue->processed;
        counters.overflowed += queue->overflowed;
        if (queue->peak_queued > counters.peak_queued)
            counters.peak_queued = queue->peak_queued;
    }
    return counters;
}

orr_time_warp orr_sim_time_warp(const orr_sim *sim)
{
    orr_time_warp total = {0};
    for (uint32_t i = 0; i < sim->model->partition_count; i++) {
        const TimeWarpMetrics *metrics = &partition_outcome(sim->partitions[i])->time_warp;
        total.executed += metrics->executed;
        total.committed += metrics->committed;
        total.rollbacks += metrics->rollbacks;
        total.cascaded_rollbacks += metrics->cascaded_rollbacks;
        total.anti_messages += metrics->anti_messages;
        total.gvt_rounds += metrics->gvt_rounds;
    }
    return total;
}

orr_status orr_sim_wheel(const orr_sim *sim, int64_t counts[ORR_WHEEL_TIERS][ORR_WHEEL_SLOTS],
                         orr_error *error)
{
    API_NEEDS(sim, counts);
    if (!sim->options.metrics)
        return error_set(error, ORR_BAD_INPUT, "this sim was started without the `metrics` option");
    memset(counts, 0, ORR_WHEEL_TIERS * sizeof *counts);
    for (uint32_t i = 0; i < sim->model->partition_count; i++) {
        const int64_t *slots = partition_outcome(sim->partitions[i])->queue.slots;
        for (size_t at = 0; at < (size_t)ORR_WHEEL_TIERS * ORR_WHEEL_SLOTS; at++)
            counts[at / ORR_WHEEL_SLOTS][at % ORR_WHEEL_SLOTS] += slots[at];
    }
    return ORR_OK;
}

const char *orr_sim_warning(const orr_sim *sim, size_t index)
{
    if (index < sim->model->warning_count)
        return sim->model->warnings[index];
    index -= sim->model->warning_count;
    for (uint32_t i = 0; i < sim->model->partition_count; i++) {
        const Outcome *outcome = partition_outcome(sim->partitions[i]);
        if (index < outcome->warning_count)
            return outcome->warnings[index];
        index -= outcome->warning_count;
    }
    return NULL;
}

#define FIND(items, count, ...) find_named(items, count, sizeof *(items), __VA_ARGS__)

static orr_status find_named(const void *items, uint32_t count, size_t item_size, const char *what,
                             const char *name, uint32_t *index, Error *error)
{
    for (*index = 0; *index < count; ++*index)
        if (strcmp(name_at(items, item_size, *index), name) == 0)
            return ORR_OK;
    Suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < count; i++)
        suggestion_offer(&suggestion, name_at(items, item_size, i));
    return error_set(error, ORR_BAD_INPUT, "unknown %s '%.80s'%s", what, name,
                     suggestion_text(&suggestion));
}

static orr_status find_machine(const orr_sim *sim, const char *name, uint32_t *machine,
                               Error *error)
{
    const Schema *schema = &sim->model->schema;
    return FIND(schema->machines, schema->machine_count, "machine", name, machine, error);
}

static const World *world_of(const orr_sim *sim, uint32_t machine)
{
    return partition_world(sim_partition_of(sim, machine));
}

orr_status sim_find_entity(const orr_sim *sim, const char *name, int64_t id, uint32_t *machine,
                           Error *error)
{
    TRY(find_machine(sim, name, machine, error));
    if (id < 0 || world_next_id(world_of(sim, *machine), *machine, id) != id)
        return error_set(error, ORR_BAD_INPUT, "%s has no live entity %" PRId64, name, id);
    return ORR_OK;
}

orr_status orr_sim_next_id(const orr_sim *sim, const char *machine, int64_t from, int64_t *id,
                           orr_error *error)
{
    API_NEEDS(sim, machine, id);
    uint32_t index;
    TRY(find_machine(sim, machine, &index, error));
    *id = world_next_id(world_of(sim, index), index, from);
    return ORR_OK;
}

orr_status orr_sim_entity(const orr_sim *sim, const char *machine, int64_t id, orr_entity *entity,
                          orr_error *error)
{
    API_NEEDS(sim, machine, entity);
    uint32_t index;
    TRY(sim_find_entity(sim, machine, id, &index, error));
    Partition *part = sim_partition_of(sim, index);
    uint32_t state = world_state_of(partition_world(part), index, id);
    *entity = (orr_entity){.state = sim->model->schema.states[state].name,
                           .next_wake = partition_next_step(part, index, id),
                           .agent = partition_agent(part, index, id)};
    return ORR_OK;
}

static orr_value to_public_value(TypeKind type, Value value)
{
    if (type == TYPE_FLOAT)
        return (orr_value){.type = ORR_DOUBLE, .real = value.f};
    return (orr_value){type == TYPE_BOOL ? ORR_BOOL : ORR_INT64, value.i, (double)value.i};
}

orr_status orr_sim_field(const orr_sim *sim, const char *machine, int64_t id, const char *field,
                         orr_value *value, orr_error *error)
{
    API_NEEDS(sim, machine, field, value);
    uint32_t index, place;
    TRY(sim_find_entity(sim, machine, id, &index, error));
    const Machine *about = &sim->model->schema.machines[index];
    const Field *fields = sim->model->schema.fields + about->first_field;
    TRY(FIND(fields, about->field_count, "field", field, &place, error));
    if (fields[place].kind == FIELD_LIST)
        return error_set(error, ORR_BAD_INPUT, "'%s' is a list, not a field", field);
    *value = to_public_value(fields[place].type.kind,
                             world_field_of(world_of(sim, index), about->first_field + place, id));
    return ORR_OK;
}

static orr_status expect_finished(const orr_sim *sim, Error *error)
{
    if (!sim->ended || sim->totals.failed)
        return error_set(error, ORR_BAD_INPUT, "the run has %s, so it has no results",
                         sim->ended ? "failed" : "not ended");
    return ORR_OK;
}

orr_status orr_sim_result(const orr_sim *sim, const char *name, orr_value *value, orr_error *error)
{
    API_NEEDS(sim, name, value);
    const Observers *observers = &sim->model->observers;
    uint32_t index;
    TRY(FIND(observers->results, observers->result_count, "result", name, &index, error));
    TRY(expect_finished(sim, error));
    *value = to_public_value(observers->results[index].type, sim->totals.results[index]);
    return ORR_OK;
}

orr_status orr_sim_fingerprint(const orr_sim *sim, uint64_t *fingerprint, orr_error *error)
{
    API_NEEDS(sim, fingerprint);
    TRY(expect_finished(sim, error));
    *fingerprint = sim->totals.fingerprint;
    return ORR_OK;
}

static orr_status expect_count(const char *what, size_t given, uint32_t count, Error *error)
{
    if (given != count)
        return error_set(error, ORR_BAD_INPUT, "the number of %s is %u, not %zu", what, count,
                         given);
    return ORR_OK;
}

orr_status orr_sim_params(const orr_sim *sim, orr_value *values, size_t count, orr_error *error)
{
    API_NEEDS(sim, values);
    TRY(expect_count("params", count, sim->model->param_count, error));
    for (size_t i = 0; i < count; i++)
        values[i] = to_public_value(sim->model->params[i].type, sim->params[i]);
    return ORR_OK;
}

orr_status orr_sim_results(const orr_sim *sim, orr_value *values, size_t count, orr_error *error)
{
    API_NEEDS(sim, values);
    const Observers *observers = &sim->model->observers;
    TRY(expect_count("results", count, observers->result_count, error));
    TRY(expect_finished(sim, error));
    for (size_t i = 0; i < count; i++)
        values[i] = to_public_value(observers->results[i].type, sim->totals.results[i]);
    return ORR_OK;
}

orr_status orr_sim_series(const orr_sim *sim, orr_series *series, size_t count, orr_error *error)
{
    API_NEEDS(sim, series);
    const Observers *observers = &sim->model->observers;
    TRY(expect_count("series", count, observers->series_count, error));
    TRY(expect_finished(sim, error));
    for (size_t i = 0; i < count; i++) {
        const Outcome *outcome = partition_outcome(sim->partitions[observers->series[i].partition]);
        series[i] =
            (orr_series){outcome->series[i].items, outcome->series[i].count, outcome->every};
    }
    return ORR_OK;
}
