#include "store/parts/task_encoder.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "store/parts/checkpoint_file.h"
#include "store/parts/encoded_block.h"
#include "store/parts/record_pack.h"
#include "store/parts/task_record.h"

enum { BATCH_BYTES = 1 << 20 };

/* A CPU time is rounded to about a microsecond, which leaves most of its bytes zero. */
#define TICKS_A_SECOND 0x1p20

struct TaskEncoder {
    const Experiment *experiment;
    Path folder;
    WriteBatchHandler handler;
    void *context;

    LogMark log; /* of the current task */
    bool has_checkpoint;
    LogBlock block;
    uint64_t longest_log; /* the most full blocks that a finished task has had */

    pthread_mutex_t lock; /* guards the rest, which another thread may flush */
    BlockEncoder block_encoder;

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
    checkpoint_file_free(batch->checkpoint);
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

size_t write_batch_merged_size(const WriteBatch *batch)
{
    return batch->bytes.size - batch->surplus;
}

orr_status task_encoder_new(const Experiment *experiment, const char *folder,
                            WriteBatchHandler handler, void *context, TaskEncoder **encoder,
                            Error *error)
{
    TaskEncoder *created = *encoder = calloc(1, sizeof *created);
    if (!created)
        return error_no_memory(error);
    pthread_mutex_init(&created->lock, NULL);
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
    pthread_mutex_destroy(&encoder->lock);
    free(encoder);
}

static Extent encode_block(TaskEncoder *encoder, const LogBlock *block, uint64_t task)
{
    Buffer *bytes = &encoder->batch.bytes;
    size_t start = bytes->size;
    if (block->count > 0)
        encoder->batch.surplus +=
            encoded_block_from_rows(&encoder->block_encoder, block, task, bytes);
    return extent_from(bytes, start);
}

/* Moves the tails and the records into the batch, and points its spans at them. */
static void close_spans(TaskEncoder *encoder)
{
    WriteBatch *batch = &encoder->batch;
    if (batch->index.spans.count == 0)
        return;
    Extent tails = encode_block(encoder, &encoder->tails, batch->index.spans.items[0].first.task);
    for (size_t i = 0; i < batch->index.spans.count; i++) {
        SpanEntry *span = &batch->index.spans.items[i];
        assert(span->count > 0 &&
               span->records.offset + span->records.size <= encoder->records.size);
        size_t start = batch->bytes.size;
        records_pack(encoder->block_encoder.deflater, encoder->records.bytes + span->records.offset,
                     span->records.size, span->count, &batch->bytes);
        span->records = extent_from(&batch->bytes, start);
        span->tails = tails;
    }
    encoder->tails.count = 0;
    encoder->records.size = 0;
}

static orr_status flush(TaskEncoder *encoder, Error *error)
{
    if (encoder->records.failed)
        return error_no_memory(error);
    if (encoder->batch.bytes.size + encoder->records.size == 0 && !encoder->batch.checkpoint)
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

orr_status task_encoder_flush(TaskEncoder *encoder, Error *error)
{
    pthread_mutex_lock(&encoder->lock);
    orr_status status = flush(encoder, error);
    pthread_mutex_unlock(&encoder->lock);
    return status;
}

static orr_status flush_if_full(TaskEncoder *encoder, Error *error)
{
    if (encoder->batch.bytes.failed || encoder->records.failed)
        return error_no_memory(error);
    bool full = encoder->batch.bytes.size + encoder->records.size >= BATCH_BYTES;
    return full ? flush(encoder, error) : ORR_OK;
}

/* A log that outgrows all before it gets batches to itself, so that if it fills the disk it can be
 * given up without the finished tasks. */
static orr_status add_block(TaskEncoder *encoder, const LogBlock *block, Error *error)
{
    assert(block->count == LOG_BLOCK_ROWS);
    bool outsized = encoder->log.blocks > 2 * encoder->longest_log;
    if (outsized != encoder->batch.outsized)
        TRY(flush(encoder, error));
    PartIndex *index = &encoder->batch.index;
    if (!array_reserve(&index->blocks, index->blocks.count + 1)) /* before the block has bytes */
        return error_no_memory(error);
    encoder->batch.outsized = outsized;
    Buffer *bytes = &encoder->batch.bytes;
    if (encoder->log.blocks > 0 && bytes->capacity == 0) /* A long log is likely to fill it. */
        bytes->failed |=
            !array_grow(&bytes->bytes, &bytes->capacity, BATCH_BYTES + sizeof *block, 1);
    uint64_t hash_before = encoder->log.hash;
    encoder->log.hash = log_hash(hash_before, block);
    encoder->log.blocks++;
    BlockEntry entry = {encoder->log, hash_before, encode_block(encoder, block, encoder->log.task)};
    index->blocks.items[index->blocks.count++] = entry;
    return flush_if_full(encoder, error);
}

static orr_status take_block(void *context, const LogBlock *block, Error *error)
{
    TaskEncoder *encoder = context;
    pthread_mutex_lock(&encoder->lock);
    orr_status status = add_block(encoder, block, error);
    pthread_mutex_unlock(&encoder->lock);
    return status;
}

LogSink task_encoder_begin(TaskEncoder *encoder, uint64_t task)
{
    assert(task < encoder->experiment->task_count);
    encoder->log = (LogMark){.task = task};
    encoder->has_checkpoint = false;
    encoder->block.count = 0;
    return (LogSink){.block = &encoder->block, .take = take_block, .context = encoder};
}

orr_status task_encoder_resume(TaskEncoder *encoder, Partition *partition, Error *error)
{
    assert(encoder->log.blocks == 0 && !encoder->has_checkpoint);
    encoder->has_checkpoint = true;
    return checkpoint_file_read(encoder->experiment, encoder->folder.text,
                                (TaskState){&encoder->log, &encoder->block, partition}, error);
}

orr_status task_encoder_checkpoint(TaskEncoder *encoder, Partition *partition, Error *error)
{
    CheckpointFile *file;
    TRY(checkpoint_file_write(encoder->experiment, encoder->folder.text,
                              (TaskState){&encoder->log, &encoder->block, partition}, &file,
                              error));
    encoder->has_checkpoint = true;
    pthread_mutex_lock(&encoder->lock);
    checkpoint_file_free(encoder->batch.checkpoint); /* one that there was no memory to hand over */
    encoder->batch.checkpoint = file;
    orr_status status = flush(encoder, error);
    pthread_mutex_unlock(&encoder->lock);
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

static void add_record(TaskEncoder *encoder, SpanEntry *span, const Outcome *outcome,
                       double cpu_seconds)
{
    const LogBlock *block = &encoder->block;
    LogTail tail = {log_hash(encoder->log.hash, block), encoder->tails.count, block->count};
    log_block_append(&encoder->tails, block);
    task_record_save(&encoder->records, &encoder->experiment->model->observers,
                     experiment_task(encoder->experiment, encoder->log.task).partition, outcome,
                     tail, round(cpu_seconds * TICKS_A_SECOND) / TICKS_A_SECOND);
    span->records.size = encoder->records.size - span->records.offset;
    span->count++;
    span->failed += outcome->failed;
    if (outcome->failed && strlen(outcome->failure) > span->longest_failure)
        span->longest_failure = (uint32_t)strlen(outcome->failure);
}

static orr_status add_task(TaskEncoder *encoder, const Outcome *outcome, TaskTime time,
                           Error *error)
{
    WriteBatch *batch = &encoder->batch;
    if (encoder->tails.count + encoder->block.count > LOG_BLOCK_ROWS)
        TRY(flush(encoder, error));
    SpanEntry *span = span_for_task(encoder);
    if (!span)
        return error_no_memory(error);
    add_record(encoder, span, outcome, time.cpu);
    if (encoder->log.blocks > encoder->longest_log)
        encoder->longest_log = encoder->log.blocks;
    batch->outsized = false;
    batch->index.load.tasks++;
    batch->index.load.seconds += time.wall;
    if (encoder->has_checkpoint && !array_push(&batch->obsolete_checkpoints, encoder->log.task))
        return error_no_memory(error);
    return flush_if_full(encoder, error);
}

orr_status task_encoder_finish(TaskEncoder *encoder, const Outcome *outcome, TaskTime time,
                               Error *error)
{
    pthread_mutex_lock(&encoder->lock);
    orr_status status = add_task(encoder, outcome, time, error);
    pthread_mutex_unlock(&encoder->lock);
    return status;
}
