#include "engine/branch.h"

#include <assert.h>
#include <inttypes.h>

#include "engine/agent/agent.h"
#include "engine/resource/resource.h"
#include "engine/settings.h"

static bool is_table_cell(const Model *model, SettingId id)
{
    for (const DataTable *table = model->tables; table < model->tables + model->table_count;
         table++)
        if (!table->cells && id >= table->first_setting &&
            id - table->first_setting < (uint64_t)table->row_count * table->column_count)
            return true;
    return false;
}

/* Only the end and the cells of tables are read afresh as a run goes on. Batches are cut from the
 * whole length of the run, so with them the end is fixed too. */
static bool may_change(const Model *model, SettingId id)
{
    return id == model->turns ? !model->observers.batches : is_table_cell(model, id);
}

static orr_status check_settings(const Model *model, const Value *trunk, const Value *own,
                                 int64_t at, Error *error)
{
    for (SettingId id = 1; id <= model->setting_count; id++)
        if (trunk[id - 1].i != own[id - 1].i && !may_change(model, id))
            return error_at(error, model->settings[id - 1].at,
                            "`%s` is fixed when a run starts%s, so a param that it reads cannot be "
                            "branched; put that param under 'sweep'",
                            model->settings[id - 1].name,
                            id == model->turns ? " if it has `batches`" : "");
    int64_t last_turn = settings_int(own, model->turns, 0);
    if (last_turn <= at)
        return error_at(error, model->settings[model->turns - 1].at,
                        "the run ends at turn %" PRId64 ", so a branch at turn %" PRId64
                        " has no future; branch earlier, or lengthen the run",
                        last_turn, at);
    return ORR_OK;
}

orr_status engine_check_branch(const Model *model, const Value *params, const BranchOptions *branch,
                               int64_t *last_turn, Error *error)
{
    Value *trunk = calloc(2 * (size_t)model->setting_count + 1, sizeof *trunk);
    if (!trunk)
        return error_no_memory(error);
    Value *own = trunk + model->setting_count;
    orr_status status = engine_settings(model, branch->trunk_params, trunk, error);
    if (status == ORR_OK)
        status = engine_settings(model, params, own, error);
    if (status == ORR_OK)
        status = settings_check(model, own, error);
    if (status == ORR_OK)
        status = check_settings(model, trunk, own, branch->at, error);
    *last_turn = settings_int(own, model->turns, 0);
    free(trunk);
    return status;
}

static orr_status discard_block(void *context, const LogBlock *block, Error *error)
{
    (void)context, (void)block, (void)error;
    return ORR_OK;
}

bool branch_init(Partition *part, const RunOptions *options)
{
    const BranchOptions *branch = options->branch;
    Error error;
    orr_status status =
        engine_check_branch(part->model, options->params, branch, &part->last_turn, &error);
    if (status == ORR_BAD_INPUT && part->lane.failure.kind == FAILURE_NONE)
        lane_fail(&part->lane, "its params change a setting at the branch, or leave it no future");
    part->branch = (Branch){.params = arena_copy(&part->texts, options->params,
                                                 part->model->param_count, sizeof(Value)),
                            .at = branch->at,
                            .seed = branch->seed,
                            .sink = options->sink};
    if (!branch->logs_trunk && options->log != LOG_NONE)
        part->lane.log.sink.take = discard_block;
    return part->branch.params && status != ORR_NO_MEMORY;
}

/* `loaded` rows came from a checkpoint of the branch itself, and stay. */
static void restore_sink(Partition *part, bool loaded)
{
    LogSink *sink = &part->lane.log.sink;
    if (sink->take == discard_block && !loaded)
        sink->block->count = 0;
    *sink = part->branch.sink;
}

static bool take_own_params_and_keys(Partition *part)
{
    const Value *params = part->branch.params;
    part->branch.params = NULL;
    for (size_t i = 0; i < part->machines.count; i++)
        partition_key_streams(part, part->machines.items[i], part->branch.seed);
    agents_set_params(part, params);
    return settings_take_params(part, params);
}

static void restart_streams(Partition *part, uint32_t machine)
{
    MachineRuntime *runtime = &part->runtimes[machine];
    int64_t at = 0;
    for (Handle who;
         (who = world_next_entity(&part->world, &part->spec.layout, machine, &at)) != HANDLE_NONE;)
        runtime->streams[handle_row(who)] =
            stream_for(runtime->stream_key, (uint64_t)handle_id(who));
}

/* `before` has the registers as the trunk left them. */
static bool reads_changed_register(const Partition *part, uint32_t routine, const Value *before)
{
    const Program *program = part->program;
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++) {
        Instruction instruction = program->code[site];
        const uint16_t operands[] = {instruction.a, instruction.b, instruction.c, instruction.d};
        for (size_t i = 0; i < LENGTH_OF(operands); i++)
            if (operands[i] >= program->temporary_count && operands[i] < program->register_count &&
                before[operands[i]].i != part->lane.registers[operands[i]].i)
                return true;
    }
    return false;
}

/* A capacity is otherwise worked out again only if it depends on more than a param. */
static void refresh_capacities(Partition *part, const Value *registers, const Value *settings)
{
    const Model *model = part->model;
    bool table_changed = false;
    for (SettingId id = 1; id <= model->setting_count; id++)
        table_changed |= id != model->turns && settings[id - 1].i != part->settings[id - 1].i;
    for (uint32_t i = 0; i < model->resources.count; i++)
        if (table_changed ||
            reads_changed_register(part, part->program->resources.capacity[i], registers))
            resource_refresh_capacity(part, i);
}

bool branch_start(Partition *part)
{
    assert(part->branch.params && part->world.turn == part->branch.at);
    restore_sink(part, false);
    const Value *registers = arena_copy(&part->texts, part->lane.registers,
                                        part->program->register_count, sizeof(Value));
    const Value *settings =
        arena_copy(&part->texts, part->settings, part->model->setting_count, sizeof(Value));
    if (!registers || !settings)
        return lane_out_of_memory(&part->lane);
    if (!take_own_params_and_keys(part))
        return false;
    for (size_t i = 0; i < part->machines.count; i++)
        restart_streams(part, part->machines.items[i]);
    refresh_capacities(part, registers, settings);
    /* So capacities, time averages and `stop_when` meet the new params at once, on either clock. */
    part->branch.opens_turn = true;
    return true;
}

bool branch_resume(Partition *part)
{
    if (!part->branch.params || part->world.turn <= part->branch.at)
        return true;
    restore_sink(part, true);
    return take_own_params_and_keys(part);
}

void branch_end(Partition *part)
{
    if (part->branch.params)
        restore_sink(part, false);
}
