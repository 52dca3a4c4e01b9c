/* Counts an inventory's runs, in time that follows the runs done and not those planned. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "job/stopping.h"
#include "store/parts/inventory_internal.h"

typedef struct RunCounter {
    Inventory *inventory;
    RunCounts *counts;
    RunRange gap;           /* the latest runs left, not yet named */
    size_t next_checkpoint; /* the first that lies after them */
} RunCounter;

static void list_gap(const RunCounter *counter)
{
    enum { LONGEST = sizeof ", 9007199254740992-9007199254740992, ..." };
    char *text = counter->counts->missing;
    size_t length = strlen(text), room = sizeof counter->counts->missing - length;
    const char *comma = length > 0 ? ", " : "";
    RunRange gap = counter->gap;
    if (gap.first == gap.end || strstr(text, "..."))
        return;
    if (room < LONGEST)
        snprintf(text + length, room, ", ...");
    else if (gap.end - gap.first == 1)
        snprintf(text + length, room, "%s%" PRIu64, comma, gap.first);
    else
        snprintf(text + length, room, "%s%" PRIu64 "-%" PRIu64, comma, gap.first, gap.end - 1);
}

static void count_left(RunCounter *counter, RunRange runs)
{
    const Inventory *inventory = counter->inventory;
    counter->counts->left += runs.end - runs.first;
    if (counter->gap.end != runs.first) {
        list_gap(counter);
        counter->gap.first = runs.first;
    }
    counter->gap.end = runs.end;
    for (; counter->next_checkpoint < inventory->checkpoints.count; counter->next_checkpoint++) {
        uint64_t task = inventory->checkpoints.items[counter->next_checkpoint];
        uint64_t run = experiment_task(inventory->experiment, task).run;
        if (run >= runs.end)
            break;
        if (run >= runs.first) {
            counter->counts->checkpointed++;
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
static orr_status count_done(RunCounter *counter, StoppingState *stopping, uint64_t *run,
                             Error *error)
{
    Inventory *inventory = counter->inventory;
    const Experiment *experiment = inventory->experiment;
    RunTotals totals = {.results = inventory->run_results};
    if (experiment->adaptive || inventory->any_failed)
        TRY(inventory_read_run(inventory, *run, &totals, error));
    counter->counts->done++;
    counter->counts->failed += totals.failed;
    uint64_t replicate = *run % experiment->replicates;
    if (replicate == 0)
        *stopping = (StoppingState){0};
    bool settled = experiment->adaptive && stopping->seen == replicate &&
                   stopping_add(stopping, experiment, totals.failed ? NULL : totals.results);
    *run += settled ? experiment->replicates - replicate : 1;
    return ORR_OK;
}

orr_status inventory_count_runs(Inventory *inventory, RunRange runs, RunCounts *counts,
                                Error *error)
{
    *counts = (RunCounts){.part_count = inventory->loads.count, .bytes = inventory->bytes};
    RunCounter counter = {.inventory = inventory, .counts = counts};
    StoppingState stopping = {0};
    for (uint64_t run = runs.first; run < runs.end;) {
        if (inventory_has_run(inventory, run)) {
            TRY(count_done(&counter, &stopping, &run, error));
            continue;
        }
        RunRange gap = {run, end_of_gap(inventory, run, runs.end)};
        count_left(&counter, gap);
        stopping.seen = UINT64_MAX; /* the rule cannot pass a gap: it waits for the next point */
        run = gap.end;
    }
    list_gap(&counter);
    return ORR_OK;
}
