/* The root's side of the merge: it keeps every rank's threads supplied with pieces of the log, and
 * writes the chunks that come back. */
#include <math.h>

#include "cluster/protocol.h"
#include "cluster/root.h"
#include "runner/signals.h"

/* In flight in all: each comes back as about a megabyte, which the root alone must write. */
enum { MOST_PIECES = 128, PIECES_A_THREAD = 2 };

typedef struct Merging {
    Root *root;
    Merge *merge;
    uint32_t *pieces; /* in flight, by rank */
    uint32_t in_flight, next_rank;
    bool exhausted, stopped;
    double deadline;
    Fault fault;
    Progress progress;
} Merging;

/* Takes the ranks in turn. False if none has room. */
static bool find_rank(Merging *merging, uint32_t *rank)
{
    uint32_t ranks = link_ranks(merging->root->link);
    for (uint32_t tried = 0; tried < ranks && merging->in_flight < MOST_PIECES; tried++) {
        *rank = merging->next_rank;
        merging->next_rank = (*rank + 1) % ranks;
        if (merging->pieces[*rank] < merging->root->seats[*rank].threads * PIECES_A_THREAD)
            return true;
    }
    return false;
}

static bool has_more(Merging *merging)
{
    if (!merging->exhausted)
        merging->stopped |= signals_caught() || clock_seconds() >= merging->deadline;
    return !merging->exhausted && !merging->stopped && merging->fault.status == ORR_OK;
}

static void send_pieces(Merging *merging)
{
    Fault *fault = &merging->fault;
    for (uint32_t rank; has_more(merging) && find_rank(merging, &rank);) {
        Buffer piece = {0};
        fault->status = merge_next(merging->merge, &piece, &fault->error);
        merging->exhausted = piece.size == 0;
        if (fault->status == ORR_OK && !merging->exhausted) {
            link_send(merging->root->link, rank, TAG_PIECE, &piece);
            merging->pieces[rank]++;
            merging->in_flight++;
        }
        buffer_free(&piece);
    }
}

static void hear(Merging *merging, Message *message)
{
    Fault *fault = &merging->fault;
    merging->pieces[message->source]--;
    merging->in_flight--;
    if (message->tag == TAG_FAULT)
        protocol_hear_fault(message, fault);
    else if (message->tag == TAG_DECLINED)
        merging->stopped = true;
    else if (fault->status == ORR_OK)
        fault->status =
            merge_put(merging->merge, message->bytes.bytes, message->bytes.size, &fault->error);
    merging->progress.figures.bytes += message->bytes.size;
    buffer_free(&message->bytes);
}

static orr_status splice_log(Merging *merging, Error *error)
{
    Root *root = merging->root;
    double started = clock_seconds();
    for (send_pieces(merging); merging->in_flight > 0; send_pieces(merging)) {
        if (link_is_broken(root->link))
            return error_no_memory(error);
        Message message;
        if (root_step(root, &message))
            hear(merging, &message);
        merging->progress.seconds = clock_seconds() - started;
        root->listener->progress(root->listener->context, &merging->progress);
    }
    *error = merging->fault.error;
    if (merging->fault.status == ORR_DAMAGED)
        error_format(error, "%s. Run the sweep again to redo its work", merging->fault.error.text);
    return merging->fault.status;
}

static orr_status seal_outputs(Merging *merging, Error *error)
{
    Root *root = merging->root;
    Provenance provenance = root->options->provenance;
    provenance.backend = root->backend;
    provenance.ranks = link_ranks(root->link);
    provenance.threads = root->seats[ROOT].threads;
    const MergeReport *report;
    TRY(merge_finish(merging->merge, &provenance, &report, error));
    root->listener->merged(root->listener->context, report);
    return ORR_OK;
}

/* A merge that is stopped is lost. So an attempt that has done nothing else ignores the time limit,
 * or none would ever get further. */
static double merge_deadline(const Root *root)
{
    const AttemptOptions *options = root->options;
    return root->report->progress.figures.finished > 0 ? options->started + options->time_limit
                                                       : INFINITY;
}

orr_status merging_run(Root *root, Inventory *inventory, Error *error)
{
    Merging merging = {.root = root, .deadline = merge_deadline(root), .progress.merging = true};
    merging.pieces = calloc(link_ranks(root->link), sizeof *merging.pieces);
    if (!merging.pieces)
        return error_no_memory(error);
    orr_status status =
        merge_new(root->experiment, &root->folder, inventory, &merging.merge, error);
    if (status == ORR_OK) {
        status = splice_log(&merging, error);
        if (status == ORR_OK && merging.stopped)
            root->report->ending = ENDING_STOPPED;
        else if (status == ORR_OK)
            status = seal_outputs(&merging, error);
        merge_free(merging.merge);
    }
    free(merging.pieces);
    return status;
}
