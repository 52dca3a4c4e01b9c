#include "store/parts/task_encoder.h"

#include <assert.h>
#include <string.h>

#include "store/parts/encoded_block.h"
#include "store/parts/part_index.h"
#include "store/parts/task_record.h"

enum { BATCH_BYTES = 1 << 20 };

struct TaskEncoder {
    const Experiment *experiment;
    Path folder;
    WriteBatchHandler handler;
    void *context;
    BlockEncoder block_encoder;

    LogMark log; /* of the current task */
    bool has_checkpoint;
    LogBlock block;

    /* The batch being filled. Its records and tails are gathered beside it, and until a flush its
     * spans count their records' offsets from the start of `records`. */
    WriteBatch batch;
    Buffer records;
    LogBlock tails;
};

static void write_batch_clear(WriteBatch *batch)
{
    buffer_free(&batch->bytes);
    part_index_free(&batch->index);
    array_free(&batch->obsolete_checkpoints);
    buffer_free(&batch->checkpoint);
}

void write_batch_free(WriteBatch *batch)
{
    if (batch)
        write_batch_clear(batch);
    free(batch);
}

size_t write_batch_size(const WriteBatch *batch)
{
    return batch->bytes.size;
}

size_t write_batch_memory(const WriteBatch *batch)
{
    return batch->bytes.size + batch->checkpoint.size;
}

orr_status task_encoder_new(const Experiment *experiment, const char *folder,
                            WriteBatchHandler handler, void *context, TaskEncoder **encoder,
                            Error *error)
{
    TaskEncoder *created = *encoder = calloc(1, sizeof *created);
    if (!created)
        return error_no_memory(error);
    created->experiment = experiment;
    created->handler = handler;
    created->context = context;
    created->block_encoder.deflater = deflater_new();
    orr_status status = created->block_encoder.deflater
                            ? path_format(&created->folder, error, "%s", folder)
                            : error_no_memory(error);
    if (status != ORR_OK) {
        task_encoder_free(created);
        *encoder = NULL;
    }
    return status;
}

void task_encoder_free(TaskEncoder *encoder)
{
    if (!encoder)
        return;
    deflater_free(encoder->block_encoder.deflater);
    write_batch_clear(&encoder->batch);
    buffer_free(&encoder->records);
    free(encoder);
}

static Extent encode_block(TaskEncoder *encoder, const LogBlock *block)
{
    Buffer *bytes = &encoder->batch.bytes;
    size_t start = bytes->size;
    if (block->count > 0)
        encoded_block_from_rows(&encoder->block_encoder, block, bytes);
    return extent_from(bytes, start);
}

/* Moves the tails and the records into the batch, and points its spans at them. */
static void close_spans(TaskEncoder *encoder)
{
    WriteBatch *batch = &encoder->batch;
    Extent tails = encode_block(encoder, &encoder->tails);
    for (size_t i = 0; i < batch->index.spans.count; i++) {
        SpanEntry *span = &batch->index.spans.items[i];
        assert(span->count > 0 &&
               span->records.offset + span->records.size <= encoder->records.size);
        size_t start = batch->bytes.size;
        buffer_put(&batch->bytes, encoder->records.bytes + span->records.offset,
                   span->records.size);
        span->records = extent_from(&batch->bytes, start);
        span->tails = tails;
    }
    encoder->tails.count = 0;
    encoder->records.size = 0;
}

orr_status task_encoder_flush(TaskEncoder *encoder, Error *error)
{
    if (encoder->records.failed)
        return error_no_memory(error);
    if (encoder->batch.bytes.size + encoder->records.size + encoder->batch.checkpoint.size == 0)
        return ORR_OK;
    WriteBatch *batch = malloc(sizeof *batch);
    if (!batch)
        return error_no_memory(error);
    close_spans(encoder);
    *batch = encoder->batch;
    encoder->batch = (WriteBatch){0};
    if (batch->bytes.failed) {
        write_batch_free(batch);
        return error_no_memory(error);
    }
    return encoder->handler(encoder->context, batch, error);
}

static orr_status flush_if_full(TaskEncoder *encoder, Error *error)
{
    if (encoder->batch.bytes.failed || encoder->records.failed)
        return error_no_memory(error);
    bool full = encoder->batch.bytes.size + encoder->records.size >= BATCH_BYTES;
    return full ? task_encoder_flush(encoder, error) : ORR_OK;
}

static orr_status take_block(void *context, const LogBlock *block, Error *error)
{
    assert(block->count == LOG_BLOCK_ROWS);
    TaskEncoder *encoder = context;
    uint64_t hash_before = encoder->log.hash;
    encoder->log.hash = log_hash(hash_before, block);
    encoder->log.blocks++;
    BlockEntry entry = {encoder->log, hash_before, encode_block(encoder, block)};
    if (!array_push(&encoder->batch.index.blocks, entry))
        return error_no_memory(error);
    return flush_if_full(encoder, error);
}

LogSink task_encoder_begin(TaskEncoder *encoder, uint64_t task)
{
    assert(task < encoder->experiment->task_count);
    encoder->log = (LogMark){.task = task};
    encoder->has_checkpoint = false;
    encoder->block.count = 0;
    return (LogSink){.block = &encoder->block, .take = take_block, .context = encoder};
}

static orr_status load_checkpoint(TaskEncoder *encoder, PartFile *file, Buffer *state,
                                  Partition *partition, Error *error)
{
    CheckpointIndex index;
    uint64_t task = encoder->log.task;
    TRY(part_file_switch_to(file, encoder->folder.text, (PartFileName){FILE_CHECKPOINT, 0, task},
                            error));
    TRY(checkpoint_index_read(&index, file, encoder->experiment, task, error));
    TRY(part_file_read(file, index.state, state, error));
    Reader reader = {.next = state->bytes, .left = state->size};
    log_block_load(&encoder->block, &reader);
    if (reader.failed)
        return part_file_damaged(file, error);
    encoder->log = index.log;
    encoder->has_checkpoint = true;
    return partition_load(partition, &reader, error);
}

orr_status task_encoder_resume(TaskEncoder *encoder, Partition *partition, Error *error)
{
    assert(encoder->log.blocks == 0 && !encoder->has_checkpoint);
    PartFile file = {0};
    Buffer state = {0};
    orr_status status = load_checkpoint(encoder, &file, &state, partition, error);
    part_file_close(&file);
    buffer_free(&state);
    return status;
}

orr_status task_encoder_checkpoint(TaskEncoder *encoder, Partition *partition, Error *error)
{
    assert(encoder->batch.checkpoint.size == 0); /* A batch holds at most one. */
    Buffer *state = &encoder->batch.checkpoint;
    log_block_save(&encoder->block, state);
    orr_status status = partition_save(partition, state, error);
    if (status == ORR_OK && state->failed)
        status = error_no_memory(error);
    if (status == ORR_OK) {
        encoder->batch.checkpoint_log = encoder->log;
        encoder->has_checkpoint = true;
        status = task_encoder_flush(encoder, error);
    }
    buffer_free(state);
    return status;
}

/* Returns the span to which the current task belongs, or NULL if memory runs out. A task with full
 * blocks has a span to itself, because the whole span is lost if one of those blocks is. */
static SpanEntry *span_for_task(TaskEncoder *encoder)
{
    PartIndex *index = &encoder->batch.index;
    if (index->spans.count > 0) {
        SpanEntry *last = &index->spans.items[index->spans.count - 1];
        if (last->first.task + last->count == encoder->log.task &&
            last->first.blocks + encoder->log.blocks == 0)
            return last;
    }
    SpanEntry span = {.first = encoder->log, .records.offset = encoder->records.size};
    return array_push(&index->spans, span) ? &index->spans.items[index->spans.count - 1] : NULL;
}

static void add_record(TaskEncoder *encoder, SpanEntry *span, const Outcome *outcome)
{
    const LogBlock *block = &encoder->block;
    LogTail tail = {log_hash(encoder->log.hash, block), encoder->tails.count, block->count};
    log_block_append(&encoder->tails, block);
    task_record_save(&encoder->records, &encoder->experiment->model->observers,
                     experiment_task(encoder->experiment, encoder->log.task).partition, outcome,
                     tail);
    span->records.size = encoder->records.size - span->records.offset;
    span->count++;
    span->failed += outcome->failed;
    if (outcome->failed && strlen(outcome->failure) > span->longest_failure)
        span->longest_failure = (uint32_t)strlen(outcome->failure);
}

orr_status task_encoder_finish(TaskEncoder *encoder, const Outcome *outcome, double seconds,
                               Error *error)
{
    WriteBatch *batch = &encoder->batch;
    if (encoder->tails.count + encoder->block.count > LOG_BLOCK_ROWS)
        TRY(task_encoder_flush(encoder, error));
    SpanEntry *span = span_for_task(encoder);
    if (!span)
        return error_no_memory(error);
    add_record(encoder, span, outcome);
    batch->index.load.tasks++;
    batch->index.load.seconds += seconds;
    if (encoder->has_checkpoint && !array_push(&batch->obsolete_checkpoints, encoder->log.task))
        return error_no_memory(error);
    return flush_if_full(encoder, error);
}
