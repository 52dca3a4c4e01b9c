/* An experiment's runs, each worked out from its number. */
#include "base/hash.h"

#include <assert.h>

#include "job/design.h"
#include "job/params.h"
#include "job/variants.h"

/* The type under which a label or a path goes into a seed. */
enum { SEED_TYPE_LABEL = 3 };

_Static_assert(TYPE_INT == 0 && TYPE_FLOAT == 1 && TYPE_BOOL == 2,
               "a param's type is hashed into seeds");

static void fill_point(const Experiment *experiment, uint64_t point, Value *params,
                       uint64_t rows[static FACTOR_GRID])
{
    for (uint32_t i = 0; i < experiment->model->param_count; i++)
        params[i] = experiment->base[i];
    if (experiment->design)
        design_point(experiment->design, point, params, rows);
}

void experiment_point(const Experiment *experiment, uint64_t point, Value *params)
{
    uint64_t rows[FACTOR_GRID];
    fill_point(experiment, point, params, rows);
}

/* The hash covers the point's values and not its number, so widening a grid keeps the seeds of its
 * earlier points. */
static uint64_t hash_point(uint64_t hash, const Design *design, const Value *params,
                           const uint64_t rows[static FACTOR_GRID])
{
    size_t count = design->swept_count - design->branched_count;
    for (size_t i = 0; i < count; i++) {
        const Param *param = design->by_name[i];
        Value value = params[param - design->model->params];
        hash = hash_text(hash, param->name);
        /* A label goes in as text, so that adding one to its enum moves no seed. */
        hash = param->labels ? hash_text(hash_u64(hash, SEED_TYPE_LABEL), param_label(param, value))
                             : hash_u64(hash_u64(hash, param->type), (uint64_t)value.i);
    }
    return count ? hash_bytes(hash, rows, FACTOR_GRID * sizeof *rows) : hash;
}

Run experiment_run(const Experiment *experiment, uint64_t index, Value *params)
{
    assert(index < experiment->run_count);
    uint64_t replicates = experiment->replicates, rows[FACTOR_GRID];
    uint64_t futures = experiment->branch.futures;
    Run run = {index, index / replicates, index % replicates / futures, .seed = experiment->seed,
               .future = experiment->branch.first_future + index % futures};
    fill_point(experiment, run.point, params, rows);
    Error ignored;
    if (params_derive(experiment->model, experiment->given, params, &ignored) == ORR_OK)
        run.variant = variants_find(experiment, params);
    if (!experiment->design)
        return run;
    const uint64_t origin[] = {experiment->seed, run.replicate};
    run.seed = hash_bytes(0, origin, sizeof origin);
    if (!experiment->common_random_numbers)
        run.seed = hash_point(run.seed, experiment->design, params, rows);
    run.seed &= SEED_MAX;
    return run;
}

orr_status experiment_expect_run(const Experiment *experiment, Run run, Value *params, Error *error)
{
    if (run.variant)
        return ORR_OK;
    orr_status status = params_derive(experiment->model, experiment->given, params, error);
    if (status == ORR_OK) /* Only a want of memory can pass at a second attempt. */
        return error_no_memory(error);
    if (experiment->design)
        design_note_point(experiment->design, params, false, error);
    return status;
}

static uint64_t shard_start(uint64_t units, uint64_t index, uint64_t count)
{
    uint64_t longer = units % count;
    return units / count * index + (index < longer ? index : longer);
}

uint64_t experiment_shard_unit(const Experiment *experiment)
{
    return experiment->adaptive ? experiment->replicates : 1;
}

RunRange experiment_shard(const Experiment *experiment, uint64_t index, uint64_t count)
{
    assert(index < count);
    uint64_t unit = experiment_shard_unit(experiment);
    uint64_t units = experiment->run_count / unit;
    return (RunRange){shard_start(units, index, count) * unit,
                      shard_start(units, index + 1, count) * unit};
}
