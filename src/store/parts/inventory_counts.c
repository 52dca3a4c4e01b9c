/* Counts an inventory's runs. Each gap of runs that are not done is counted in one step, so the
 * time depends on the runs that are done, however many are planned. */
#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "job/stopping.h"
#include "store/parts/inventory_internal.h"

typedef struct RunCounter {
    Inventory *inventory;
    RunCounts *counts;
    RunRange gap;           /* the latest gap, which is not yet listed in `missing` */
    size_t next_checkpoint; /* the index of the first checkpoint after that gap */
} RunCounter;

/* Appends the gap to the list of missing runs, which ends in "..." once it is full. */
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

/* Counts runs that are not done, and how many of them have a checkpoint. */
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

/* `run` is not done. Returns the next run that has a task done, or `end` if that comes first. */
static uint64_t end_of_gap(const Inventory *inventory, uint64_t run, uint64_t end)
{
    uint64_t partitions = inventory->experiment->model->partition_count;
    uint64_t task = inventory_next_done(inventory, (run + 1) * partitions);
    return task < end * partitions ? task / partitions : end;
}

/* Counts a run that is done, and moves `run` on, past any that its point does not need. */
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
    counter->counts->timed_out += totals.cutoff == CUTOFF_TIME;
    uint64_t replicate = *run % experiment->replicates;
    if (replicate == 0)
        *stopping = (StoppingState){0};
    bool settled = experiment->adaptive && stopping->seen == replicate &&
                   stopping_add(stopping, experiment, totals.failed ? NULL : totals.results);
    *run += settled ? experiment->replicates - replicate : 1;
    return ORR_OK;
}

static double mean_task_seconds(const Inventory *inventory)
{
    double seconds = 0, tasks = 0;
    for (size_t i = 0; i < inventory->loads.count; i++) {
        seconds += inventory->loads.items[i].seconds;
        tasks += (double)inventory->loads.items[i].tasks;
    }
    return tasks > 0 ? seconds / tasks : NAN;
}

uint64_t inventory_next_done_run(const Inventory *inventory, uint64_t run)
{
    uint64_t end = inventory->experiment->run_count;
    while (run < end && !inventory_has_run(inventory, run))
        run = end_of_gap(inventory, run, end);
    return run;
}

orr_status inventory_count_runs(Inventory *inventory, RunRange runs, RunCounts *counts,
                                Error *error)
{
    assert(runs.first <= runs.end && runs.end <= inventory->experiment->run_count);
    *counts = (RunCounts){.part_count = inventory->loads.count,
                          .bytes = inventory->bytes,
                          .task_seconds = mean_task_seconds(inventory)};
    RunCounter counter = {.inventory = inventory, .counts = counts};
    StoppingState stopping = {0};
    for (uint64_t run = runs.first; run < runs.end;) {
        if (inventory_has_run(inventory, run)) {
            TRY(count_done(&counter, &stopping, &run, error));
            continue;
        }
        RunRange gap = {run, end_of_gap(inventory, run, runs.end)};
        count_left(&counter, gap);
        /* The stopping rule needs every earlier replicate, so it is off until the next point. */
        stopping.seen = UINT64_MAX;
        run = gap.end;
    }
    list_gap(&counter);
    return ORR_OK;
}
