#include "cluster/attempt.h"

#include <assert.h>
#include <string.h>

#include "base/plural.h"
#include "cluster/protocol.h"
#include "cluster/root.h"
#include "runner/signals.h"
#include "threads/parallel.h"

static void warn(void *context, const char *text)
{
    const AttemptListener *listener = ((Root *)context)->listener;
    listener->notice(listener->context, NOTICE_WARNING, text);
}

static void warn_of_pinning(Root *root, const RankPlacement *placement)
{
    Error warning;
    error_format(&warning,
                 "rank %u is pinned to %u core%s of %u, and all its threads with it; give mpirun "
                 "`--bind-to none`, or srun `--cpus-per-task`",
                 placement->rank, placement->cores, plural(placement->cores),
                 placement->launcher_cores);
    warn(root, warning.text);
}

static orr_status gather_placements(Root *root, Error *error)
{
    uint32_t ranks = comm_size(root->comm);
    root->placements = calloc(ranks, sizeof(RankPlacement));
    if (!root->placements)
        comm_mark_broken(root->comm);
    for (uint32_t received = 0; received < ranks; received++) {
        RankMessage message;
        if (!root->placements || !comm_await(root->comm, &message))
            return error_no_memory(error);
        assert(message.tag == TAG_TO_ROOT_PLACEMENT && message.bytes.size == sizeof(RankPlacement));
        memcpy(&root->placements[message.source], message.bytes.bytes, sizeof(RankPlacement));
        buffer_free(&message.bytes);
    }
    return ORR_OK;
}

static orr_status assign_threads(Root *root, Error *error)
{
    TRY(gather_placements(root, error));
    const RankPlacement *pinned = placement_assign_threads(root->placements, comm_size(root->comm));
    if (pinned)
        warn_of_pinning(root, pinned);
    for (uint32_t rank = 0; rank < comm_size(root->comm); rank++) {
        const RankPlacement *placement = &root->placements[rank];
        if (placement->identity != root->experiment->identity)
            return error_set(error, ORR_BAD_INPUT,
                             "rank %u, on %s, read other inputs than rank 0; all ranks must share "
                             "a file system, and the files must not change as the job starts",
                             rank, placement->host);
        root->threads += placement->threads;
        comm_send_copy(root->comm, rank, TAG_FROM_ROOT_THREAD_COUNT, &placement->threads,
                       sizeof placement->threads);
    }
    return ORR_OK;
}

/* Counts the shard's runs, whichever attempt made them. */
static orr_status finish_shard(Root *root, Inventory *inventory, Error *error)
{
    RunRange runs = folder_claimed_runs(root->options->claim, root->experiment);
    RunCounts counts;
    TRY(inventory_count_runs(inventory, runs, &counts, error));
    if (counts.left > 0)
        return error_set(error, ORR_DAMAGED,
                         "runs have gone missing from '%s': %s. The same command does them again",
                         root->options->folder, counts.missing);
    root->report->outcome = ATTEMPT_SHARD_DONE;
    root->report->shard_runs = counts.done;
    root->report->shard_failed = counts.failed;
    return ORR_OK;
}

static bool is_time_to_stop(void *context)
{
    const AttemptOptions *options = ((Root *)context)->options;
    return signals_caught() || clock_seconds() >= options->started + options->time_limit;
}

static orr_status reuse_runs(Root *root, Error *error)
{
    ReuseRequest request = {root->options->reuse,
                            rank_loop_origin(root->loop),
                            (WarningSink){warn, root},
                            is_time_to_stop,
                            root,
                            parallel_for};
    request.origin.threads = root->placements[ROOT].threads;
    ReuseReport reused;
    TRY(reuse_copy(root->experiment, &root->folder, &request, &reused, error));
    if (reused.stopped) {
        uint64_t tasks = reused.copied * root->experiment->model->partition_count;
        root->report->outcome = ATTEMPT_STOPPED;
        root->report->progress =
            (Progress){.total = (double)root->experiment->task_count, .sealed = tasks};
    }
    return ORR_OK;
}

static orr_status run_tasks(Root *root, Error *error)
{
    Inventory *inventory;
    TRY(inventory_audit(root->experiment, &root->folder, (WarningSink){warn, root}, &inventory,
                        error));
    orr_status status = coordinator_run(root, inventory, error);
    inventory_free(inventory);
    return status;
}

static orr_status merge_or_finish_shard(Root *root, Error *error)
{
    const AttemptOptions *options = root->options;
    Inventory *inventory;
    WarningSink warnings = {options->sharded ? NULL : warn, root};
    TRY(inventory_scan_claim(root->experiment, &root->folder, warnings, &inventory, error));
    orr_status status = options->sharded ? finish_shard(root, inventory, error)
                                         : merge_coordinator_run(root, inventory, error);
    inventory_free(inventory);
    return status;
}

static orr_status work_in_folder(Root *root, Error *error)
{
    if (root->folder.finished) {
        root->report->outcome = ATTEMPT_ALREADY_FINISHED;
        return ORR_OK;
    }
    if (root->options->reuse.count > 0)
        TRY(reuse_runs(root, error));
    if (!root->options->merge_only && root->report->outcome != ATTEMPT_STOPPED)
        TRY(run_tasks(root, error));
    return root->report->outcome == ATTEMPT_STOPPED ? ORR_OK : merge_or_finish_shard(root, error);
}

static orr_status run_as_root(Root *root, Error *error)
{
    const AttemptOptions *options = root->options;
    TRY(assign_threads(root, error));
    TRY(reuse_open_folder(&root->folder, options->folder, root->experiment, options->claim,
                          options->merge_only ? NULL : &options->reuse, error));
    orr_status status = work_in_folder(root, error);
    folder_close(&root->folder);
    return status;
}

orr_status attempt_run(Comm *comm, const Experiment *experiment, const AttemptOptions *options,
                       const AttemptListener *listener, AttemptReport *report, Error *error)
{
    RankLoop loop;
    rank_loop_init(&loop, comm, experiment, options);
    *report = (AttemptReport){0};
    if (comm_rank(comm) == ROOT) {
        Root root = {.comm = comm,
                     .loop = &loop,
                     .experiment = experiment,
                     .options = options,
                     .listener = listener,
                     .report = report};
        loop.status = run_as_root(&root, error);
        loop.ended = true;
        free(root.placements);
        for (uint32_t rank = ROOT + 1; rank < comm_size(comm); rank++)
            comm_send_copy(comm, rank, TAG_FROM_ROOT_FINAL_STATUS, &loop.status,
                           sizeof loop.status);
    }
    for (RankMessage none; !loop.ended && !comm_is_broken(comm);)
        rank_loop_step(&loop, &none);
    rank_loop_free(&loop);
    return comm_is_broken(comm) ? error_no_memory(error) : loop.status;
}
