#include "job/branch.h"

#include <string.h>

#include "base/hash.h"
#include "job/design.h"
#include "job/params.h"

orr_status branch_check_grid(const Experiment *experiment, const YamlNode *job, Error *error)
{
    const YamlNode *grid = node_get(node_get(job, "branch"), "grid"),
                   *where = node_get(node_get(job, "sweep"), "where");
    if (!grid)
        return ORR_OK;
    const Model *model = experiment->model;
    TRY(node_expect(grid, YAML_MAP, "'grid'", error));
    for (size_t i = 0; i < grid->count; i++) {
        const YamlNode *name = grid->entries[i].key;
        uint32_t index;
        TRY(param_find(model, name->text, name->at, &index, error));
        if (experiment->swept[index])
            return error_at(error, name->at, "the param '%s' is both swept and branched; keep one",
                            name->text);
        if (model->params[index].files)
            return error_at(error, name->at,
                            "a file is read when a run starts, so '%s' cannot be branched; put it "
                            "under 'sweep'",
                            name->text);
        if (where && where->kind == YAML_SCALAR && design_mentions(where->text, name->text))
            return error_at(error, where->at,
                            "'where' chooses trunks, so it cannot read '%s', which is branched",
                            name->text);
    }
    return ORR_OK;
}

static orr_status check_future_column(const Model *model, Position at, Error *error)
{
    bool is_taken = false;
    for (uint32_t i = 0; i < model->param_count; i++)
        is_taken |= strcmp(model->params[i].name, FUTURE_COLUMN) == 0;
    for (uint32_t i = 0; i < model->observers.result_count; i++)
        is_taken |= strcmp(model->observers.results[i].name, FUTURE_COLUMN) == 0;
    if (is_taken)
        return error_at(error, at,
                        "with branches results.csv has a column '" FUTURE_COLUMN
                        "'; rename the scenario's param or result of that name");
    return ORR_OK;
}

/* Like the scenario's own end, it is in the unit of `time` if there is one. */
static orr_status read_at(const Model *model, const YamlNode *node, int64_t *at, Error *error)
{
    if (!model->time.unit)
        return node_int(node, "'at'", 0, TURN_MAX, at, error);
    Value time = {0};
    TRY(node_value(node, "'at'", SCALAR_FLOAT, &time, error));
    if (!(time.f >= 0) || !time_to_turn(model->time.resolution, time.f, at))
        return error_at(error, node->at, "'at' must be a time from 0 to the end of the run");
    return ORR_OK;
}

static orr_status read_futures(Experiment *experiment, const YamlNode *node, Error *error)
{
    int64_t futures = 1;
    TRY(node_int(node, "'replicates'", 1, (int64_t)(EXPERIMENT_MAX_COUNT / experiment->replicates),
                 &futures, error));
    experiment->branch.futures = (uint64_t)futures;
    /* With one history, an interval can only be for the futures of that history. */
    experiment->cluster_size = experiment->replicates > 1 ? (uint64_t)futures : 1;
    experiment->replicates *= (uint64_t)futures;
    return ORR_OK;
}

static orr_status read_arms(Experiment *experiment, const YamlNode *grid, Error *error)
{
    Branching *branch = &experiment->branch;
    uint32_t count = experiment->model->param_count;
    bool *branched = arena_copy(&experiment->arena, experiment->swept, count, sizeof(bool));
    branch->trunk_given = arena_copy(&experiment->arena, experiment->given, count, sizeof(bool));
    branch->trunk_base = experiment->base;
    branch->branched = branched;
    if (!branched || !branch->trunk_given)
        return error_no_memory(error);
    uint64_t trunk_points = experiment->design->point_count;
    if (grid)
        TRY(design_add_arms(experiment, grid, error));
    branch->arms = experiment->design->point_count / trunk_points;
    for (uint32_t i = 0; i < count; i++)
        branched[i] = experiment->swept[i] && !branched[i];
    return ORR_OK;
}

orr_status branch_read(Experiment *experiment, const YamlNode *job, Error *error)
{
    static const char *const KEYS[] = {"at", "replicates", "grid", NULL};
    const YamlNode *node = node_get(job, "branch"), *grid = node_get(node, "grid"), *at;
    if (!node)
        return ORR_OK;
    TRY(node_check_keys(node, KEYS, "'branch'", error));
    TRY(node_require(node, "at", "'branch'", &at, error));
    if (experiment->adaptive)
        return error_at(error, node_get(job, "replicates")->at,
                        "every arm of a branch needs the same trunks, so 'replicates' must be a "
                        "number here, and not a rule");
    experiment->branch.is_on = true;
    TRY(read_at(experiment->model, at, &experiment->branch.at, error));
    TRY(check_future_column(experiment->model, node->at, error));
    TRY(read_futures(experiment, node_get(node, "replicates"), error));
    return read_arms(experiment, grid, error);
}

orr_status experiment_trunk_params(const Experiment *experiment, const Value *params, Value *trunk,
                                   Error *error)
{
    const Branching *branch = &experiment->branch;
    for (uint32_t i = 0; i < experiment->model->param_count; i++)
        trunk[i] = branch->branched[i] ? branch->trunk_base[i] : params[i];
    return params_derive(experiment->model, branch->trunk_given, trunk, error);
}

orr_status branch_check(const Experiment *experiment, const Model *model, const Value *params,
                        Error *error)
{
    Value *trunk = calloc(model->param_count + 1, sizeof *trunk);
    if (!trunk)
        return error_no_memory(error);
    BranchOptions branch = {.at = experiment->branch.at, .trunk_params = trunk};
    orr_status status = experiment_trunk_params(experiment, params, trunk, error);
    if (status == ORR_OK)
        status = engine_check(model, trunk, error);
    if (status == ORR_OK)
        status = engine_check_branch(model, params, &branch, &(int64_t){0}, error);
    free(trunk);
    return status;
}

/* The arm has no part in it, so a future draws the same numbers in every arm. */
static uint64_t future_seed(Run run)
{
    return hash_u64(hash_text(hash_u64(0, run.seed), "future"), run.future);
}

orr_status experiment_start_partition(const Experiment *experiment, Run run, uint32_t index,
                                      RunOptions options, Partition **partition, Error *error)
{
    const Model *model = run.variant->model;
    options.seed = run.seed;
    if (!experiment->branch.is_on)
        return partition_new(model, index, &options, partition, error);
    *partition = NULL;
    Value *trunk = calloc(model->param_count + 1, sizeof *trunk);
    if (!trunk)
        return error_no_memory(error);
    BranchOptions branch = {.at = experiment->branch.at,
                            .trunk_params = trunk,
                            .seed = future_seed(run),
                            .logs_trunk =
                                experiment_first_branch(experiment, run.index) == run.index};
    options.branch = &branch;
    orr_status status = experiment_trunk_params(experiment, options.params, trunk, error);
    if (status == ORR_OK)
        status = partition_new(model, index, &options, partition, error);
    free(trunk);
    return status;
}

uint64_t experiment_first_branch(const Experiment *experiment, uint64_t run)
{
    uint64_t runs = experiment->replicates;
    return run - run / runs % experiment->branch.arms * runs - run % experiment->branch.futures;
}

uint64_t experiment_next_trunk(const Experiment *experiment, uint64_t run)
{
    uint64_t futures = experiment->branch.futures;
    uint64_t all_arms = experiment->branch.arms * experiment->replicates;
    uint64_t next = run - run % futures + futures;
    return next % all_arms < experiment->replicates ? next : next - next % all_arms + all_arms;
}
