#include "cluster/shards.h"

#include <stdlib.h>

#include "store/parts/inventory.h"

/* Moves `*run` on, by whole units, until `wanted` undone runs in all have been `*passed`. A stretch
 * holds no more undone runs than its length, so each step is as long as the number still wanted. */
static orr_status advance(Inventory *inventory, const Experiment *experiment, uint64_t wanted,
                          uint64_t *run, uint64_t *passed, Error *error)
{
    uint64_t unit = experiment_shard_unit(experiment);
    while (*passed < wanted && *run < experiment->run_count) {
        uint64_t end = *run + (wanted - *passed + unit - 1) / unit * unit;
        RunRange runs = {*run, end < experiment->run_count ? end : experiment->run_count};
        RunCounts counts;
        TRY(inventory_count_runs(inventory, runs, &counts, error));
        *passed += counts.left;
        *run = runs.end;
    }
    return ORR_OK;
}

static orr_status divide(Inventory *inventory, const Experiment *experiment, uint64_t count,
                         uint64_t **starts, Error *error)
{
    RunCounts all;
    TRY(inventory_count_runs(inventory, (RunRange){0, experiment->run_count}, &all, error));
    if (all.done == 0)
        return ORR_OK;
    *starts = calloc(count + 1, sizeof **starts);
    if (!*starts)
        return error_no_memory(error);
    uint64_t run = 0, passed = 0, wanted = 0;
    for (uint64_t shard = 0; shard + 1 < count; shard++) {
        wanted += all.left / count + (shard < all.left % count);
        TRY(advance(inventory, experiment, wanted, &run, &passed, error));
        (*starts)[shard + 1] = run;
    }
    (*starts)[count] = experiment->run_count;
    return ORR_OK;
}

orr_status shards_divide_rest(const Experiment *experiment, const char *folder, uint64_t count,
                              uint64_t **starts, Error *error)
{
    *starts = NULL;
    Inventory *inventory;
    TRY(inventory_scan(experiment, folder, (WarningSink){0}, &inventory, error));
    orr_status status = divide(inventory, experiment, count, starts, error);
    inventory_free(inventory);
    return status;
}
