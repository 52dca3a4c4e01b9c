#include "cluster/attempt.h"

#include <string.h>

#include "cluster/protocol.h"
#include "cluster/root.h"

static void warn(void *context, const char *text)
{
    const Listener *listener = ((Root *)context)->listener;
    listener->notice(listener->context, NOTICE_WARNING, text);
}

static void warn_of_pinning(Root *root, const Seat *seat)
{
    Error warning;
    error_format(&warning,
                 "rank %u is pinned to %u core%s of %u, and all its threads with it; give mpirun "
                 "`--bind-to none`, or srun `--cpus-per-task`",
                 seat->rank, seat->cores, seat->cores == 1 ? "" : "s", seat->launcher_cores);
    warn(root, warning.text);
}

static orr_status gather_seats(Root *root, Error *error)
{
    uint32_t ranks = link_ranks(root->link);
    root->seats = calloc(ranks, sizeof(Seat));
    if (!root->seats)
        link_break(root->link);
    for (uint32_t heard = 0; heard < ranks; heard++) {
        Message message;
        if (!root->seats || !link_await(root->link, &message))
            return error_no_memory(error);
        memcpy(&root->seats[message.source], message.bytes.bytes, sizeof(Seat));
        buffer_free(&message.bytes);
    }
    return ORR_OK;
}

static orr_status seat_ranks(Root *root, Error *error)
{
    TRY(gather_seats(root, error));
    const Seat *pinned = seating_assign(root->seats, link_ranks(root->link));
    if (pinned)
        warn_of_pinning(root, pinned);
    for (uint32_t rank = 0; rank < link_ranks(root->link); rank++) {
        const Seat *seat = &root->seats[rank];
        if (seat->identity != root->experiment->identity)
            return error_set(error, ORR_BAD_INPUT,
                             "rank %u, on %s, read other inputs than rank 0; all ranks must share "
                             "a file system, and the files must not change as the job starts",
                             rank, seat->host);
        root->threads += seat->threads;
        link_send_copy(root->link, rank, TAG_THREADS, &seat->threads, sizeof seat->threads);
    }
    return ORR_OK;
}

/* Counts the shard's runs, whichever attempt made them. */
static orr_status finish_shard(Root *root, Inventory *inventory, Error *error)
{
    Claim claim = root->options->claim;
    RunRange runs = experiment_shard(root->experiment, claim.shard, claim.shard_count);
    Census census;
    TRY(inventory_census(inventory, runs, &census, error));
    if (census.left > 0)
        return error_set(error, ORR_DAMAGED,
                         "runs have gone missing from '%s': %s. The same command does them again",
                         root->options->folder, census.missing);
    root->report->ending = ENDING_SHARD_DONE;
    root->report->shard_runs = census.done;
    root->report->shard_failed = census.failed;
    return ORR_OK;
}

static orr_status run_tasks(Root *root, Error *error)
{
    Inventory *inventory;
    TRY(inventory_audit(root->experiment, &root->folder, (Warner){warn, root}, &inventory, error));
    orr_status status = coordinator_run(root, inventory, error);
    inventory_free(inventory);
    return status;
}

static orr_status conclude(Root *root, Error *error)
{
    const AttemptOptions *options = root->options;
    Inventory *inventory;
    Warner warner = {options->sharded ? NULL : warn, root};
    TRY(inventory_survey(root->experiment, options->folder, warner, &inventory, error));
    orr_status status = options->sharded ? finish_shard(root, inventory, error)
                                         : merging_run(root, inventory, error);
    inventory_free(inventory);
    return status;
}

static orr_status work_in_folder(Root *root, Error *error)
{
    if (root->folder.finished) {
        root->report->ending = ENDING_ALREADY_FINISHED;
        return ORR_OK;
    }
    if (!root->options->merge_only)
        TRY(run_tasks(root, error));
    return root->report->ending == ENDING_STOPPED ? ORR_OK : conclude(root, error);
}

static orr_status lead(Root *root, Error *error)
{
    const AttemptOptions *options = root->options;
    TRY(seat_ranks(root, error));
    TRY(folder_open(&root->folder, options->folder, root->experiment, options->claim, error));
    orr_status status = work_in_folder(root, error);
    folder_close(&root->folder);
    return status;
}

orr_status attempt_run(Link *link, const Experiment *experiment, const AttemptOptions *options,
                       const Listener *listener, AttemptReport *report, Error *error)
{
    Member member;
    member_init(&member, link, experiment, options);
    *report = (AttemptReport){0};
    if (link_rank(link) == ROOT) {
        Root root = {.link = link,
                     .member = &member,
                     .experiment = experiment,
                     .options = options,
                     .listener = listener,
                     .report = report};
        member.status = lead(&root, error);
        member.ended = true;
        free(root.seats);
        for (uint32_t rank = ROOT + 1; rank < link_ranks(link); rank++)
            link_send_copy(link, rank, TAG_END, &member.status, sizeof member.status);
    }
    for (Message none; !member.ended && !link_is_broken(link);)
        member_step(&member, &none);
    member_free(&member);
    return link_is_broken(link) ? error_no_memory(error) : member.status;
}
