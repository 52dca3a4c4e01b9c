#include "replay/verify.h"

#include <inttypes.h>

#include "store/read/checksums.h"

/* A batch is some consecutive partitions, weighed in log rows. The chunks at its ends are inflated
 * by two threads, so a batch is large enough for that to cost little. Each partition adds some
 * weight even if its log is empty. */
enum { BATCH_WEIGHT = 32 * LOG_BLOCK_ROWS, PARTITION_WEIGHT = 32 };

/* Batch b is the rows of /log_index from items[b] up to items[b + 1]. */
typedef ARRAY(uint64_t) Batches;

static orr_status split_into_batches(Cursor *index, uint64_t first, uint64_t end, Batches *batches,
                                     Error *error)
{
    uint64_t weight = BATCH_WEIGHT;
    for (uint64_t entry = first; entry < end && index->status == ORR_OK; entry++) {
        if (weight >= BATCH_WEIGHT) {
            if (!array_push(batches, entry))
                return error_no_memory(error);
            weight = 0;
        }
        weight += (uint64_t)cursor_int(index, INDEX_ROWS, entry) + PARTITION_WEIGHT;
    }
    TRY(cursor_status(index, error));
    return array_push(batches, end) ? ORR_OK : error_no_memory(error);
}

/* Totals a run from what /runs and /log_index say. rebuild_verify checks those state hashes against
 * the log. */
static orr_status total_run(Replayer *replayer, uint64_t row, const StoredRun *run,
                            RunTotals *totals, Error *error)
{
    RunReader *reader = &replayer->reader;
    const Observers *observers = &reader->canonical->observers;
    *totals = (RunTotals){.results = replayer->results, .counters = run->counters};
    for (uint32_t i = 0; i < observers->result_count; i++)
        totals->results[i] = run_reader_result(reader, row, i);
    for (uint32_t partition = 0; partition < reader->canonical->partition_count; partition++) {
        StoredPartition stored;
        TRY(run_reader_partition(reader, row, partition, &stored, error));
        Outcome outcome = {.failed = stored.failed,
                           .turn = stored.turn,
                           .state_hash = stored.state_hash,
                           .results = totals->results};
        run_totals_add(totals, observers, partition, &outcome);
    }
    run_totals_seal(totals, observers);
    return ORR_OK;
}

static orr_status check_run(Verifier *verifier, Error *error)
{
    const FileView *file = &verifier->replayer.reader.canonical->file;
    StoredRun run;
    RunTotals totals;
    TRY(run_reader_run(&verifier->replayer.reader, verifier->row, &run, error));
    TRY(total_run(&verifier->replayer, verifier->row, &run, &totals, error));
    if (totals.failed != run.failed || totals.turns != run.turns)
        return file_view_damaged(file, error,
                                 "run %" PRIu64 " %s at turn %" PRId64
                                 " in /runs, but %s at turn %" PRId64 " in /log_index",
                                 run.run.index, run.failed ? "fails" : "ends", run.turns,
                                 totals.failed ? "fails" : "ends", totals.turns);
    if (totals.fingerprint != run.fingerprint)
        return file_view_damaged(file, error,
                                 "run %" PRIu64 ": its state hashes, results and counters give the "
                                 "fingerprint %016" PRIx64 ", but /runs has %016" PRIx64,
                                 run.run.index, totals.fingerprint, run.fingerprint);
    verifier->findings.runs++;
    verifier->findings.failed_runs += run.failed;
    return ORR_OK;
}

static orr_status check_batch(const void *context, Verifier *verifier, uint64_t batch, Error *error)
{
    const Batches *batches = context;
    Replayer *replayer = &verifier->replayer;
    uint32_t partitions = replayer->reader.canonical->partition_count;
    for (uint64_t entry = batches->items[batch]; entry < batches->items[batch + 1]; entry++) {
        uint32_t partition = (uint32_t)(entry % partitions);
        StoredPartition stored;
        verifier->row = entry / partitions;
        TRY(run_reader_partition(&replayer->reader, verifier->row, partition, &stored, error));
        verifier->findings.without_trunk += stored.lacks_trunk;
        if (!stored.lacks_trunk) {
            TRY(rebuild_verify(replayer, &stored, error));
            verifier->findings.log_rows += stored.end - stored.start;
        }
        if (partition + 1 == partitions)
            TRY(check_run(verifier, error));
    }
    return ORR_OK;
}

orr_status replay_verify(Canonical *canonical, RunRows rows, uint32_t threads, Findings *findings,
                         Error *error)
{
    *findings = (Findings){.faulty_row = UINT64_MAX};
    uint32_t partitions = canonical->partition_count;
    Batches batches = {0};
    Cursor index = {.table = &canonical->index};
    orr_status status =
        split_into_batches(&index, rows.first * partitions, rows.end * partitions, &batches, error);
    cursor_free(&index);
    if (status == ORR_OK)
        status = verify_pool_run(canonical, threads, batches.count - 1, check_batch, &batches,
                                 findings, error);
    array_free(&batches);
    return status == ORR_OK ? canonical_verify_checksums(canonical, rows, error) : status;
}
