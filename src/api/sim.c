/* orr_sim: starting, advancing and freeing one. A sim holds all of a run's partitions, and keeps
 * them at the same turn. */
#include <inttypes.h>

#include "api/objects.h"
#include "job/params.h"
#include "world/log_names.h"

_Static_assert(ORR_NEVER == TURN_FOREVER, "wakes are handed out as they are");

const char *orr_version(void)
{
    return ORRERY_VERSION;
}

static orr_row to_public_row(const NamedRow *row)
{
    return (orr_row){.turn = row->raw.turn,
                     .kind = row->kind,
                     .machine = row->machine,
                     .entity = row->raw.entity,
                     .name = row->slot ? row->slot : "",
                     .value = row->raw.value,
                     .real = row->raw.real,
                     .is_real = row->show_as == SHOW_AS_FLOAT,
                     .value_machine = row->value_machine};
}

static orr_status deliver_rows(void *context, const LogBlock *block, Error *error)
{
    (void)error;
    const orr_sim *sim = context;
    RowCounts *rows = &sim->rows[sim->moving];
    for (uint32_t i = 0; i < block->count; i++) {
        if (rows->made++ < rows->delivered)
            continue;
        rows->delivered++;
        NamedRow named = {0};
        (void)row_name(&sim->model->schema, log_block_row(block, i), &named);
        orr_row row = to_public_row(&named);
        sim->options.log(sim->options.log_context, &row);
    }
    return ORR_OK;
}

static void flush_log(orr_sim *sim)
{
    if (!sim->block)
        return;
    (void)deliver_rows(sim, sim->block, NULL);
    sim->block->count = 0;
}

/* Adds up the partitions after they have moved, and reports a failure. */
static orr_status update_totals(orr_sim *sim, Error *error)
{
    const Model *model = sim->model;
    RunTotals *totals = &sim->totals;
    *totals = (RunTotals){.results = totals->results};
    for (uint32_t i = 0; i < model->partition_count; i++) {
        run_totals_add(totals, &model->observers, i, partition_outcome(sim->partitions[i]));
        sim->ended |= partition_ended(sim->partitions[i]);
    }
    if (sim->ended)
        run_totals_seal(totals, &model->observers);
    if (!totals->failed)
        return ORR_OK;
    Partition *failed = sim->partitions[totals->failed_partition];
    return error_set(error, partition_ran_out_of_memory(failed) ? ORR_NO_MEMORY : ORR_RUN_FAILED,
                     "%s", partition_outcome(failed)->failure);
}

/* Puts the partition before turn 0. If that fails, it is left as it was. */
static orr_status start_partition(orr_sim *sim, uint32_t index, Redo redo, Error *error)
{
    RunOptions options = {.seed = sim->seed,
                          .params = sim->params,
                          .log = sim->block ? LOG_FULL : LOG_NONE,
                          .sink = {sim->block, deliver_rows, sim},
                          .metrics = sim->options.metrics,
                          .redo = redo};
    Partition *part;
    TRY(partition_new(sim->model, index, &options, &part, error));
    partition_keep_order(part); /* A sim can be read after it has failed. */
    partition_free(sim->partitions[index]);
    sim->partitions[index] = part;
    sim->rows[index].made = 0;
    return ORR_OK;
}

static orr_status advance_partition(orr_sim *sim, uint32_t index, int64_t turn, Error *error)
{
    /* Time Warp alone never asks for a redo. */
    bool has_team =
        sim->lanes.team.size > 0 && (!sim->has_stepped_entity || sim->method == PARALLEL_WARP);
    sim->moving = index;
    for (Redo redo;;) {
        partition_set_team(sim->partitions[index], has_team ? &sim->lanes.team : NULL, sim->method);
        TRY(partition_advance(sim->partitions[index], turn, INT64_MAX, error));
        flush_log(sim);
        if (!partition_needs_redo(sim->partitions[index], &redo))
            return ORR_OK;
        TRY(start_partition(sim, index, redo, error));
    }
}

static orr_status advance_to(orr_sim *sim, int64_t turn, Error *error)
{
    for (uint32_t i = 0; !sim->ended && i < sim->model->partition_count; i++)
        TRY(advance_partition(sim, i, turn, error));
    return update_totals(sim, error);
}

static orr_status take_settings(orr_sim *sim, const orr_setting *settings, size_t count,
                                bool *given, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index;
        TRY(param_find(sim->model, settings[i].param, (Position){0}, &index, error));
        const Param *param = &sim->model->params[index];
        if (param->files)
            return error_set(error, ORR_BAD_INPUT,
                             "'%s' is a file param, which only the whole scenario can be given",
                             param->name);
        TRY(param_parse(param, settings[i].text, (Position){0}, &sim->params[index], error));
        given[index] = true;
    }
    return params_derive(sim->model, given, sim->params, error);
}

/* Threads may share the scenario, so the sim's params are worked out in a copy. */
static orr_status resolve_params(orr_sim *sim, const orr_scenario *scenario,
                                 const orr_setting *settings, size_t count, Error *error)
{
    size_t param_count = sim->model->param_count;
    sim->params = calloc(param_count + 1, sizeof(Value));
    bool *given = sim->params ? calloc(param_count + 1, sizeof(bool)) : NULL;
    if (!given)
        return error_no_memory(error);
    memcpy(sim->params, scenario->params, param_count * sizeof(Value));
    memcpy(given, scenario->given, param_count * sizeof(bool));
    orr_status status = take_settings(sim, settings, count, given, error);
    free(given);
    return status;
}

static orr_status start(orr_sim *sim, Error *error)
{
    const Model *model = sim->model;
    TRY(engine_check(model, sim->params, error));
    sim->totals.results = calloc(model->observers.result_count + 1, sizeof(Value));
    sim->block = sim->options.log ? calloc(1, sizeof *sim->block) : NULL;
    sim->rows = calloc(model->partition_count + 1, sizeof *sim->rows);
    if (!sim->totals.results || !sim->rows || (sim->options.log && !sim->block))
        return error_no_memory(error);
    for (uint32_t i = 0; i < model->partition_count; i++)
        TRY(start_partition(sim, i, (Redo){0}, error));
    return advance_to(sim, 0, error);
}

/* Reserved members must be zero today, so that a later version can give them a meaning. */
static orr_status check_reserved(const orr_options *options, Error *error)
{
    for (size_t i = 0; options && i < LENGTH_OF(options->reserved); i++)
        if (options->reserved[i] != 0)
            return error_set(error, ORR_BAD_INPUT,
                             "the options have a `reserved` word that is not 0; zero the struct "
                             "before filling it in, or use the Orrery that it was compiled for");
    return ORR_OK;
}

orr_status orr_scenario_start(const orr_scenario *scenario, const orr_options *options,
                              orr_sim **sim, orr_error *error)
{
    if (sim)
        *sim = NULL;
    API_NEEDS(scenario, sim);
    return orr_scenario_start_with(scenario, scenario->seed, NULL, 0, options, sim, error);
}

orr_status orr_scenario_start_with(const orr_scenario *scenario, uint64_t seed,
                                   const orr_setting *settings, size_t count,
                                   const orr_options *options, orr_sim **sim, orr_error *error)
{
    if (sim)
        *sim = NULL;
    API_NEEDS(scenario, sim);
    TRY(seed_check(seed, error));
    TRY(setting_texts_check(settings, count, error));
    TRY(check_reserved(options, error));
    const Model *model = scenario->model;
    orr_sim *made = calloc(1, sizeof *made + model->partition_count * sizeof(Partition *));
    if (!made)
        return error_no_memory(error);
    made->model = model;
    made->seed = seed;
    if (options)
        made->options = *options;
    orr_status status = resolve_params(made, scenario, settings, count, error);
    if (status == ORR_OK)
        status = start(made, error);
    if (status == ORR_OK)
        *sim = made;
    else
        orr_sim_free(made);
    return status;
}

void orr_sim_free(orr_sim *sim)
{
    if (!sim)
        return;
    for (uint32_t i = 0; i < sim->model->partition_count; i++)
        partition_free(sim->partitions[i]);
    thread_team_resize(&sim->lanes, 0);
    orr_scenario_free(sim->owned);
    free(sim->rows);
    free(sim->params);
    free(sim->totals.results);
    free(sim->block);
    free(sim);
}

orr_status orr_sim_run(orr_sim *sim, orr_error *error)
{
    API_NEEDS(sim);
    return advance_to(sim, INT64_MAX, error);
}

orr_status orr_sim_advance(orr_sim *sim, int64_t turns, orr_error *error)
{
    API_NEEDS(sim);
    if (turns < 0)
        return error_set(error, ORR_BAD_INPUT, "a sim cannot advance by %" PRId64 " turns", turns);
    return advance_to(sim, turns > TURN_MAX ? INT64_MAX : orr_sim_time(sim) + turns, error);
}

static orr_status defer_wake(const char *machine, int64_t id, int64_t wake, Error *error)
{
    if (wake == ORR_NEVER)
        return error_set(error, ORR_WAKE_DEFERRED, "%s %" PRId64 " has no next wake", machine, id);
    return error_set(error, ORR_WAKE_DEFERRED, "%s %" PRId64 " sleeps until turn %" PRId64, machine,
                     id, wake);
}

orr_status orr_sim_step_entity(orr_sim *sim, const char *machine, int64_t id, int64_t *next_wake,
                               orr_error *error)
{
    API_NEEDS(sim, machine);
    uint32_t index;
    TRY(sim_find_entity(sim, machine, id, &index, error));
    if (sim->ended)
        return error_set(error, ORR_BAD_INPUT, "the run has ended, so nothing can step");
    Partition *part = sim_partition_of(sim, index);
    int64_t unwanted_wake;
    next_wake = next_wake ? next_wake : &unwanted_wake;
    *next_wake = partition_next_step(part, index, id);
    if (*next_wake > orr_sim_time(sim) + 1)
        return defer_wake(machine, id, *next_wake, error);
    sim->moving = sim->model->schema.machines[index].partition;
    sim->has_stepped_entity = true;
    partition_step_entity(part, index, id);
    flush_log(sim);
    bool live = world_next_id(partition_world(part), index, id) == id;
    *next_wake = live ? partition_next_step(part, index, id) : ORR_NEVER;
    return update_totals(sim, error);
}
