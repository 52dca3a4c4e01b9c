#include "engine/settings.h"

#include <inttypes.h>
#include <string.h>

#include "base/plural.h"
#include "engine/batches.h"
#include "engine/buffer.h"
#include "engine/interpreter.h"
#include "engine/networks.h"
#include "engine/space.h"

bool settings_prepare(Partition *part, const Value *params)
{
    const Model *model = part->model;
    const Program *program = part->program = model->program;
    size_t words = (size_t)program->register_count + program->output_count + model->setting_count;
    part->lane.registers = calloc(words, sizeof(Value));
    part->lane.memos = program->memoizes ? calloc(1 << MEMO_BITS, sizeof(Memo)) : NULL;
    if (!part->lane.registers || (program->memoizes && !part->lane.memos) ||
        !lane_select_buffers(&part->lane, program->buffer_count))
        return lane_out_of_memory(&part->lane);
    part->lane.outputs = part->lane.registers + program->register_count;
    part->settings = part->lane.outputs + program->output_count;
    memcpy(part->lane.registers, program->registers, program->register_count * sizeof(Value));
    return settings_take_params(part, params);
}

bool settings_take_params(Partition *part, const Value *params)
{
    const Program *program = part->program;
    for (uint32_t i = 0; i < part->model->param_count; i++)
        part->lane.registers[program->temporary_count + i] = params[i];
    /* Each setting is written straight to its place, because a later one may read it in a table. */
    Value *outputs = part->lane.outputs;
    part->lane.outputs = part->settings;
    bool prepared = INTERPRETER.run(part, program->prepare, HANDLE_NONE) &&
                    INTERPRETER.run(part, program->settings, HANDLE_NONE);
    part->lane.outputs = outputs;
    return prepared;
}

TopologyParams settings_generator(const Topology *topology, const Value *settings, int64_t count)
{
    return (TopologyParams){.topology = topology,
                            .count = count,
                            .width = settings_int(settings, topology->width, 0),
                            .height = settings_int(settings, topology->height, 0),
                            .depth = settings_int(settings, topology->depth, 1),
                            .radius = settings_int(settings, topology->radius, 1),
                            .degree = settings_int(settings, topology->degree, 0),
                            .wrap = settings_int(settings, topology->wrap, true),
                            .mean_degree =
                                topology->mean_degree ? settings[topology->mean_degree - 1].f : 0,
                            .rewire = topology->rewire ? settings[topology->rewire - 1].f : 0};
}

TopologyParams settings_topology(const Model *model, const Value *settings, uint32_t machine)
{
    return settings_generator(&model->populations[machine].topology, settings,
                              settings_count(model, settings, machine));
}

static orr_status check_range(const Model *model, const Value *settings, SettingId id,
                              int64_t least, int64_t most, Error *error)
{
    int64_t value = settings_int(settings, id, least);
    if (value >= least && value <= most)
        return ORR_OK;
    const Setting *setting = &model->settings[id - 1];
    return error_at(error, setting->at, "`%s` is %" PRId64 ", but must be at %s %" PRId64,
                    setting->name, value, value < least ? "least" : "most",
                    value < least ? least : most);
}

/* With `time` the scenario wrote no number of turns, so none is shown. */
static orr_status check_duration(const Model *model, const Value *settings, SettingId id,
                                 int64_t least, Error *error)
{
    int64_t turns = settings_int(settings, id, least);
    if (!model->time.unit || (turns >= least && turns <= TURN_MAX))
        return check_range(model, settings, id, least, TURN_MAX, error);
    const Setting *setting = &model->settings[id - 1];
    if (turns > TURN_MAX)
        return error_at(
            error, setting->at,
            "`%s` must be below %.3g; shorten it, or make the 'resolution' of 'time' larger",
            setting->name, time_of_turns(&model->time, TURN_MAX));
    return error_at(error, setting->at, "`%s` must be at least %g%s", setting->name,
                    time_of_turns(&model->time, least),
                    least ? ", the 'resolution' of 'time'" : "");
}

static orr_status check_count(const Model *model, const Value *settings, uint32_t machine,
                              Error *error)
{
    const Population *population = &model->populations[machine];
    int64_t count = settings_count(model, settings, machine);
    if (population->from_file && (int64_t)population->row_count != count)
        return error_at(error, population->topology.at,
                        "the grid has %" PRId64 " cell%s, but the `from` file has %zu row%s", count,
                        plural((uint64_t)count), population->row_count,
                        plural(population->row_count));
    if (settings_int(settings, population->count, count) != count)
        return error_at(error, model->settings[population->count - 1].at,
                        "`count` is %" PRId64 ", but the %s gives %" PRId64 "; leave `count` out",
                        settings[population->count - 1].i,
                        population->from_file ? "`from` file" : "grid", count);
    if (settings_int(settings, population->max_count, count) < count)
        return error_at(error, model->settings[population->max_count - 1].at,
                        "`max_count` is %" PRId64 ", but %s starts with %" PRId64 "; raise it",
                        settings[population->max_count - 1].i, model->schema.machines[machine].name,
                        count);
    return ORR_OK;
}

static orr_status check_given_references(const Model *model, const Value *settings,
                                         uint32_t machine, Error *error)
{
    const Population *population = &model->populations[machine];
    for (uint32_t i = 0; i < population->column_count; i++) {
        const InitialColumn *column = &population->columns[i];
        const Field *field =
            column->field == STATE_COLUMN ? NULL : &model->schema.fields[column->field];
        if (!field || field->type.kind != TYPE_ENTITY)
            continue;
        int64_t count = settings_count(model, settings, field->type.machine);
        for (size_t row = 0; row < population->row_count; row++)
            if (column->present[row] && column->values[row].i >= count)
                return error_set(error, ORR_BAD_INPUT,
                                 "in the `from` file of %s, `%s` of entity %zu is %" PRId64
                                 ", but %s has only %" PRId64 " %s, and ids count from 0",
                                 model->schema.machines[machine].name, field->name, row,
                                 column->values[row].i,
                                 model->schema.machines[field->type.machine].name, count,
                                 count == 1 ? "entity" : "entities");
    }
    return ORR_OK;
}

static orr_status check_population(const Model *model, const Value *settings, uint32_t machine,
                                   Error *error)
{
    const Population *population = &model->populations[machine];
    TRY(check_range(model, settings, population->count, 0, INT64_MAX / 2, error));
    if (population->topology.kind != TOPOLOGY_NONE) {
        TopologyParams shape = settings_topology(model, settings, machine);
        TRY(topology_check(&shape, error));
    } else if (!population->from_file && !population->max_count) {
        return ORR_OK; /* Every partition checks every machine, so the usual one must be quick. */
    }
    TRY(check_count(model, settings, machine, error));
    return check_given_references(model, settings, machine, error);
}

/* With a stop_when the run may well end first, so there the limit is met only as it runs. */
static orr_status check_samples(const Model *model, const Value *settings, Error *error)
{
    int64_t samples = settings_int(settings, model->turns, 0) /
                          settings_int(settings, model->observers.every, 1) +
                      1;
    if (model->observers.series_count == 0 || samples <= MAX_SAMPLES ||
        model->program->partitions[0].stop_when)
        return ORR_OK;
    return error_at(error, model->settings[model->turns - 1].at,
                    "a series would have %" PRId64
                    " samples, past the limit of %d; set `every` under `observe`",
                    samples, MAX_SAMPLES);
}

orr_status settings_check(const Model *model, const Value *settings, Error *error)
{
    TRY(check_duration(model, settings, model->turns, 0, error));
    TRY(check_duration(model, settings, model->observers.every, 1, error));
    TRY(check_duration(model, settings, model->observers.warmup, 0, error));
    TRY(check_range(model, settings, model->observers.batches, 2, MAX_BATCHES, error));
    for (uint32_t machine = 0; machine < model->schema.machine_count; machine++)
        TRY(check_population(model, settings, machine, error));
    TRY(networks_check(model, settings, error));
    TRY(spaces_check(model, settings, error));
    return check_samples(model, settings, error);
}

orr_status engine_settings(const Model *model, const Value *params, Value *settings, Error *error)
{
    /* Settings need no agenda, which is too large to clear for each of a sweep's points. */
    Partition part;
    memset(&part, 0, offsetof(Partition, agenda));
    part.model = model;
    part.limits = model->limits;
    orr_status status = ORR_OK;
    if (settings_prepare(&part, params))
        memcpy(settings, part.settings, model->setting_count * sizeof *settings);
    else if (partition_ran_out_of_memory(&part))
        status = error_no_memory(error);
    else
        status = error_at(error, part.program->positions[part.lane.failure.site], "%s",
                          part.lane.failure.cause);
    lane_release(&part.lane);
    arena_free(&part.texts);
    return status;
}

orr_status engine_check(const Model *model, const Value *params, Error *error)
{
    Value *settings = calloc(model->setting_count + 1, sizeof *settings);
    if (!settings)
        return error_no_memory(error);
    orr_status status = engine_settings(model, params, settings, error);
    if (status == ORR_OK)
        status = settings_check(model, settings, error);
    free(settings);
    return status;
}

static const char *warmup_warning(const Model *model, Arena *arena)
{
    Position at = model->settings[model->observers.warmup - 1].at;
    return arena_format(arena,
                        "%s:%u:%u: warning: this warm-up lasts to the end of the run, so time "
                        "averages and tallies will be empty; shorten it, or lengthen the run",
                        at.source->path, at.line, at.column);
}

orr_status engine_warn_of_warmup(const Model *model, const Value *params, Arena *arena,
                                 const char **warning, Error *error)
{
    if (!model->observers.warmup)
        return ORR_OK;
    Value *settings = calloc(model->setting_count, sizeof *settings);
    if (!settings)
        return error_no_memory(error);
    orr_status status = engine_settings(model, params, settings, error);
    int64_t warmup = settings_int(settings, model->observers.warmup, 0);
    bool is_too_long = warmup > 0 && warmup >= settings_int(settings, model->turns, 0);
    free(settings);
    if (status != ORR_OK || !is_too_long)
        return status;
    *warning = warmup_warning(model, arena);
    return *warning ? ORR_OK : error_no_memory(error);
}
