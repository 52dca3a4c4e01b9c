/* Counts an inventory's runs, in time that follows the runs done and not those planned. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "job/stopping.h"
#include "store/holdings.h"

typedef struct Count {
    Inventory *inventory;
    Census *census;
    RunRange gap;           /* the latest runs left, not yet named */
    size_t next_checkpoint; /* the first that lies after them */
} Count;

static void name_gap(const Count *count)
{
    enum { LONGEST = sizeof ", 9007199254740992-9007199254740992, ..." };
    char *text = count->census->missing;
    size_t length = strlen(text), room = sizeof count->census->missing - length;
    const char *comma = length > 0 ? ", " : "";
    RunRange gap = count->gap;
    if (gap.first == gap.end || strstr(text, "..."))
        return;
    if (room < LONGEST)
        snprintf(text + length, room, ", ...");
    else if (gap.end - gap.first == 1)
        snprintf(text + length, room, "%s%" PRIu64, comma, gap.first);
    else
        snprintf(text + length, room, "%s%" PRIu64 "-%" PRIu64, comma, gap.first, gap.end - 1);
}

static void count_left(Count *count, RunRange runs)
{
    const Inventory *inventory = count->inventory;
    count->census->left += runs.end - runs.first;
    if (count->gap.end != runs.first) {
        name_gap(count);
        count->gap.first = runs.first;
    }
    count->gap.end = runs.end;
    for (; count->next_checkpoint < inventory->checkpoints.count; count->next_checkpoint++) {
        uint64_t task = inventory->checkpoints.items[count->next_checkpoint];
        uint64_t run = experiment_task(inventory->experiment, task).run;
        if (run >= runs.end)
            break;
        if (run >= runs.first) {
            count->census->checkpointed++;
            runs.first = run + 1;
        }
    }
}

/* The end of a stretch of runs that are not done, from one that is not. */
static uint64_t end_of_gap(const Inventory *inventory, uint64_t run, uint64_t end)
{
    uint64_t partitions = inventory->experiment->model->partition_count;
    uint64_t task = inventory_next_done(inventory, (run + 1) * partitions);
    return task < end * partitions ? task / partitions : end;
}

/* Counts a run that is done, and moves on to the next that counts. */
static orr_status count_done(Count *count, StoppingState *stopping, uint64_t *run, Error *error)
{
    Inventory *inventory = count->inventory;
    const Experiment *experiment = inventory->experiment;
    RunTotals totals = {.results = inventory->run_results};
    if (experiment->adaptive || inventory->any_failed)
        TRY(inventory_read_run(inventory, *run, &totals, error));
    count->census->done++;
    count->census->failed += totals.failed;
    uint64_t replicate = *run % experiment->replicates;
    if (replicate == 0)
        *stopping = (StoppingState){0};
    bool settled = experiment->adaptive && stopping->seen == replicate &&
                   stopping_add(stopping, experiment, totals.failed ? NULL : totals.results);
    *run += settled ? experiment->replicates - replicate : 1;
    return ORR_OK;
}

orr_status inventory_census(Inventory *inventory, RunRange runs, Census *census, Error *error)
{
    *census = (Census){.part_count = inventory->loads.count, .bytes = inventory->bytes};
    Count count = {.inventory = inventory, .census = census};
    StoppingState stopping = {0};
    for (uint64_t run = runs.first; run < runs.end;) {
        if (inventory_has_run(inventory, run)) {
            TRY(count_done(&count, &stopping, &run, error));
            continue;
        }
        RunRange gap = {run, end_of_gap(inventory, run, runs.end)};
        count_left(&count, gap);
        stopping.seen = UINT64_MAX; /* the rule cannot pass a gap: it waits for the next point */
        run = gap.end;
    }
    name_gap(&count);
    return ORR_OK;
}
