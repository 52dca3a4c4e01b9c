#include "job/run_key.h"

#include "base/hash.h"
#include "job/branch.h"
#include "model/program.h"

/* The earliest revision of the rules under which the model gives what it gives under its own. */
static Revision effective_revision(const Model *model)
{
    _Static_assert(REVISION_LATEST == REVISION_2, "say here which models a new revision affects");
    bool affected = model->data_hash != 0;
    for (uint32_t i = 0; i < model->partition_count; i++) {
        const PartitionProgram *partition = &model->program->partitions[i];
        affected |= partition->stop_when && partition->series;
    }
    return affected ? model->revision : REVISION_1;
}

static uint64_t hash_libraries(const Inputs *inputs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (!inputs->files.items[i]->source.text)
            hash = hash_u64(hash, inputs->files.items[i]->hash);
    return hash;
}

orr_status run_keys_init(RunKeys *keys, const Experiment *experiment, Error *error)
{
    *keys = (RunKeys){.experiment = experiment, .point = UINT64_MAX};
    TRY(scenario_tree_read(&keys->tree, experiment, error));
    keys->scenario_hash = scenario_tree_hash(&keys->tree);
    keys->library_hash = hash_libraries(&experiment->inputs);
    uint32_t settings = 0;
    for (size_t i = 0; i < experiment->variants.count; i++)
        if (experiment->variants.items[i].model->setting_count > settings)
            settings = experiment->variants.items[i].model->setting_count;
    keys->params = ARENA_NEW(&keys->tree.arena, Value, experiment->model->param_count);
    keys->trunk_params = ARENA_NEW(&keys->tree.arena, Value, experiment->model->param_count);
    keys->settings = ARENA_NEW(&keys->tree.arena, Value, settings);
    return keys->params && keys->trunk_params && keys->settings ? ORR_OK : error_no_memory(error);
}

void run_keys_free(RunKeys *keys)
{
    scenario_tree_free(&keys->tree);
}

/* A path goes in as text, because its number depends on the other paths that the job names. */
static uint64_t hash_params(uint64_t hash, const Model *model, const Value *params)
{
    for (uint32_t i = 0; i < model->param_count; i++) {
        const Param *param = &model->params[i];
        hash = param->labels ? hash_text(hash, param_label(param, params[i]))
                             : hash_u64(hash, (uint64_t)params[i].i);
    }
    return hash;
}

static bool hash_point(RunKeys *keys, Run run)
{
    const Model *model = run.variant->model;
    Error ignored;
    if (engine_settings(model, keys->params, keys->settings, &ignored) != ORR_OK)
        return false;
    const Experiment *experiment = keys->experiment;
    if (experiment->branch.is_on &&
        experiment_trunk_params(experiment, keys->params, keys->trunk_params, &ignored) != ORR_OK)
        return false;
    const uint64_t parts[] = {keys->scenario_hash, keys->library_hash,
                              model->data_hash,    effective_revision(model),
                              model->regime.clock, (uint64_t)keys->settings[model->turns - 1].i};
    keys->point_hash =
        hash_params(hash_bytes(0, parts, sizeof parts), keys->experiment->model, keys->params);
    if (experiment->branch.is_on)
        keys->point_hash = hash_params(hash_u64(keys->point_hash, (uint64_t)experiment->branch.at),
                                       experiment->model, keys->trunk_params);
    keys->point = run.point;
    return true;
}

bool run_keys_get(RunKeys *keys, uint64_t run, RunKey *key)
{
    Run found = experiment_run(keys->experiment, run, keys->params);
    if (!found.variant || (found.point != keys->point && !hash_point(keys, found)))
        return false;
    *key = (RunKey){keys->point_hash, found.seed};
    /* A trunk's first branch logs more than the same branch would in another place. */
    if (keys->experiment->branch.is_on)
        key->point = hash_u64(hash_u64(key->point, found.future),
                              experiment_first_branch(keys->experiment, run) == run);
    return true;
}

int run_key_compare(const void *a, const void *b)
{
    const RunKey *left = a, *right = b;
    if (left->point != right->point)
        return left->point < right->point ? -1 : 1;
    return (left->seed > right->seed) - (left->seed < right->seed);
}

static bool share_data(const Experiment *first, const Experiment *second)
{
    for (size_t i = 0; i < first->variants.count; i++)
        for (size_t j = 0; j < second->variants.count; j++)
            if (first->variants.items[i].model->data_hash ==
                second->variants.items[j].model->data_hash)
                return true;
    return false;
}

const char *run_keys_obstacle(const RunKeys *old, const RunKeys *current)
{
    const Model *before = old->experiment->model, *now = current->experiment->model;
    if (old->scenario_hash != current->scenario_hash)
        return "its model differs, in more than comments, layout and descriptions";
    if (old->library_hash != current->library_hash)
        return "its plug-in library differs";
    if (!share_data(old->experiment, current->experiment))
        return "its data files differ";
    if (effective_revision(before) != effective_revision(now))
        return "it follows another revision of Orrery's rules, which may change this model's runs";
    if (old->experiment->branch.is_on != current->experiment->branch.is_on ||
        old->experiment->branch.at != current->experiment->branch.at)
        return "its runs do not branch where this job's do";
    return before->regime.clock != now->regime.clock ? "its clock differs" : NULL;
}
