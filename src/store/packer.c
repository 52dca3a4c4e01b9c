#include "store/packer.h"

#include <string.h>

#include "store/frame.h"
#include "store/part.h"
#include "store/record.h"

enum { PARCEL_BYTES = 1 << 20 };

struct Packer {
    const Experiment *experiment;
    Path folder;
    ParcelHandler handler;
    void *context;
    Framer framer;

    LogMark log; /* of the task in hand */
    bool has_checkpoint;
    LogBlock block;

    /* Until a flush, spans count their records' offsets from the start of `records`. */
    Parcel parcel;
    Buffer records;
    LogBlock tails;
};

static void parcel_clear(Parcel *parcel)
{
    buffer_free(&parcel->bytes);
    part_index_free(&parcel->index);
    array_free(&parcel->retired);
    buffer_free(&parcel->checkpoint);
}

void parcel_free(Parcel *parcel)
{
    if (parcel)
        parcel_clear(parcel);
    free(parcel);
}

size_t parcel_size(const Parcel *parcel)
{
    return parcel->bytes.size;
}

size_t parcel_memory(const Parcel *parcel)
{
    return parcel->bytes.size + parcel->checkpoint.size;
}

orr_status packer_new(const Experiment *experiment, const char *folder, ParcelHandler handler,
                      void *context, Packer **packer, Error *error)
{
    Packer *made = *packer = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->experiment = experiment;
    made->handler = handler;
    made->context = context;
    made->framer.deflater = deflater_new();
    orr_status status = made->framer.deflater ? path_format(&made->folder, error, "%s", folder)
                                              : error_no_memory(error);
    if (status != ORR_OK) {
        packer_free(made);
        *packer = NULL;
    }
    return status;
}

void packer_free(Packer *packer)
{
    if (!packer)
        return;
    deflater_free(packer->framer.deflater);
    parcel_clear(&packer->parcel);
    buffer_free(&packer->records);
    free(packer);
}

static Extent add_frame(Packer *packer, const LogBlock *block)
{
    Buffer *bytes = &packer->parcel.bytes;
    size_t start = bytes->size;
    if (block->count > 0)
        frame_encode(&packer->framer, block, bytes);
    return extent_from(bytes, start);
}

/* Moves the tails and the records into the parcel, and points its spans at them. */
static void close_spans(Packer *packer)
{
    Parcel *parcel = &packer->parcel;
    Extent tails = add_frame(packer, &packer->tails);
    for (size_t i = 0; i < parcel->index.spans.count; i++) {
        SpanEntry *span = &parcel->index.spans.items[i];
        size_t start = parcel->bytes.size;
        buffer_put(&parcel->bytes, packer->records.bytes + span->records.offset,
                   span->records.size);
        span->records = extent_from(&parcel->bytes, start);
        span->tails = tails;
    }
    packer->tails.count = 0;
    packer->records.size = 0;
}

orr_status packer_flush(Packer *packer, Error *error)
{
    if (packer->records.failed)
        return error_no_memory(error);
    if (packer->parcel.bytes.size + packer->records.size + packer->parcel.checkpoint.size == 0)
        return ORR_OK;
    Parcel *parcel = malloc(sizeof *parcel);
    if (!parcel)
        return error_no_memory(error);
    close_spans(packer);
    *parcel = packer->parcel;
    packer->parcel = (Parcel){0};
    if (parcel->bytes.failed) {
        parcel_free(parcel);
        return error_no_memory(error);
    }
    return packer->handler(packer->context, parcel, error);
}

static orr_status flush_if_full(Packer *packer, Error *error)
{
    if (packer->parcel.bytes.failed || packer->records.failed)
        return error_no_memory(error);
    bool full = packer->parcel.bytes.size + packer->records.size >= PARCEL_BYTES;
    return full ? packer_flush(packer, error) : ORR_OK;
}

static orr_status take_block(void *context, const LogBlock *block, Error *error)
{
    Packer *packer = context;
    uint64_t hash_before = packer->log.hash;
    packer->log.hash = log_hash(hash_before, block);
    packer->log.blocks++;
    BlockEntry entry = {packer->log, hash_before, add_frame(packer, block)};
    if (!array_push(&packer->parcel.index.blocks, entry))
        return error_no_memory(error);
    return flush_if_full(packer, error);
}

LogSink packer_begin(Packer *packer, uint64_t task)
{
    packer->log = (LogMark){.task = task};
    packer->has_checkpoint = false;
    packer->block.count = 0;
    return (LogSink){.block = &packer->block, .take = take_block, .context = packer};
}

static orr_status load_checkpoint(Packer *packer, Capsule *file, Buffer *state,
                                  Partition *partition, Error *error)
{
    CheckpointIndex index;
    uint64_t task = packer->log.task;
    TRY(work_open(file, packer->folder.text, (WorkName){WORK_FILE_CHECKPOINT, 0, task}, error));
    TRY(checkpoint_index_read(&index, file, packer->experiment, task, error));
    TRY(capsule_read(file, index.state, state, error));
    Reader reader = {.next = state->bytes, .left = state->size};
    block_load(&packer->block, &reader);
    if (reader.failed)
        return capsule_damaged(file, error);
    packer->log = index.log;
    packer->has_checkpoint = true;
    return partition_load(partition, &reader, error);
}

orr_status packer_resume(Packer *packer, Partition *partition, Error *error)
{
    Capsule file = {0};
    Buffer state = {0};
    orr_status status = load_checkpoint(packer, &file, &state, partition, error);
    capsule_close(&file);
    buffer_free(&state);
    return status;
}

orr_status packer_checkpoint(Packer *packer, Partition *partition, Error *error)
{
    Buffer *state = &packer->parcel.checkpoint;
    block_save(&packer->block, state);
    orr_status status = partition_save(partition, state, error);
    if (status == ORR_OK && state->failed)
        status = error_no_memory(error);
    if (status == ORR_OK) {
        packer->parcel.checkpoint_log = packer->log;
        packer->has_checkpoint = true;
        status = packer_flush(packer, error);
    }
    buffer_free(state);
    return status;
}

/* The span that the task in hand belongs to, or NULL when memory runs out. A task with full blocks
 * is alone in its span, for it may be lost with them. */
static SpanEntry *span_for_task(Packer *packer)
{
    PartIndex *index = &packer->parcel.index;
    if (index->spans.count > 0) {
        SpanEntry *last = &index->spans.items[index->spans.count - 1];
        if (last->first.task + last->count == packer->log.task &&
            last->first.blocks + packer->log.blocks == 0)
            return last;
    }
    SpanEntry span = {.first = packer->log, .records.offset = packer->records.size};
    return array_push(&index->spans, span) ? &index->spans.items[index->spans.count - 1] : NULL;
}

static void add_record(Packer *packer, SpanEntry *span, const Outcome *outcome)
{
    const LogBlock *block = &packer->block;
    LogTail tail = {log_hash(packer->log.hash, block), packer->tails.count, block->count};
    block_append(&packer->tails, block);
    record_save(&packer->records, &packer->experiment->model->observers,
                experiment_task(packer->experiment, packer->log.task).partition, outcome, tail);
    span->records.size = packer->records.size - span->records.offset;
    span->count++;
    span->failed += outcome->failed;
    if (outcome->failed && strlen(outcome->failure) > span->longest_failure)
        span->longest_failure = (uint32_t)strlen(outcome->failure);
}

orr_status packer_finish(Packer *packer, const Outcome *outcome, double seconds, Error *error)
{
    Parcel *parcel = &packer->parcel;
    if (packer->tails.count + packer->block.count > LOG_BLOCK_ROWS)
        TRY(packer_flush(packer, error));
    SpanEntry *span = span_for_task(packer);
    if (!span)
        return error_no_memory(error);
    add_record(packer, span, outcome);
    parcel->index.load.tasks++;
    parcel->index.load.seconds += seconds;
    if (packer->has_checkpoint && !array_push(&parcel->retired, packer->log.task))
        return error_no_memory(error);
    return flush_if_full(packer, error);
}
