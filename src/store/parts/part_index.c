#include "store/parts/part_index.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"
#include "numeric/stream.h"

_Static_assert(sizeof(BlockEntry) == 56 && sizeof(SpanEntry) == 88 && sizeof(WriterLoad) == 136 &&
                   sizeof(CheckpointIndex) == 48,
               "these are stored");

/* No failure's text comes near this. It bounds what the merge allocates on an index's word. */
enum { LONGEST_FAILURE = 1 << 16 };

bool part_index_append(PartIndex *index, const PartIndex *more, uint64_t offset)
{
    for (size_t i = 0; i < more->blocks.count; i++) {
        BlockEntry block = more->blocks.items[i];
        block.encoded.offset += offset;
        if (!array_push(&index->blocks, block))
            return false;
    }
    for (size_t i = 0; i < more->spans.count; i++) {
        SpanEntry span = more->spans.items[i];
        span.records.offset += offset;
        span.tails.offset += offset;
        if (!array_push(&index->spans, span))
            return false;
    }
    index->load.reused |= more->load.reused;
    index->load.tasks += more->load.tasks;
    index->load.seconds += more->load.seconds;
    return true;
}

void part_index_save(const PartIndex *index, Buffer *bytes)
{
    buffer_put(bytes, &index->load, sizeof index->load);
    buffer_put_u64(bytes, index->blocks.count);
    buffer_put_u64(bytes, index->spans.count);
    buffer_put(bytes, index->blocks.items, index->blocks.count * sizeof(BlockEntry));
    buffer_put(bytes, index->spans.items, index->spans.count * sizeof(SpanEntry));
}

/* Returns false if memory runs out. Impossible values fail the reader. */
static bool load_index(PartIndex *index, Reader *reader, uint64_t task_count)
{
    reader_get(reader, &index->load, sizeof index->load);
    WriterOrigin *origin = &index->load.origin;
    origin->host[sizeof origin->host - 1] = origin->slurm_job[sizeof origin->slurm_job - 1] = '\0';
    size_t blocks = reader_count(reader, sizeof(BlockEntry));
    size_t spans = reader_count(reader, sizeof(SpanEntry));
    if (!array_reserve(&index->blocks, blocks) || !array_reserve(&index->spans, spans))
        return false;
    index->blocks.count = blocks;
    index->spans.count = spans;
    reader_get(reader, index->blocks.items, blocks * sizeof(BlockEntry));
    reader_get(reader, index->spans.items, spans * sizeof(SpanEntry));
    for (size_t i = 0; i < spans; i++) {
        const SpanEntry *span = &index->spans.items[i];
        reader->failed |= span->first.task >= task_count || span->count == 0 ||
                          span->count > task_count - span->first.task ||
                          span->longest_failure > LONGEST_FAILURE;
    }
    return true;
}

orr_status part_index_read(PartIndex *index, const PartFile *part, const Experiment *experiment,
                           Error *error)
{
    assert(index->blocks.count == 0 && index->spans.count == 0);
    Buffer bytes = {0};
    orr_status status = part_file_read_index(part, part_file_key(experiment), &bytes, error);
    Reader reader = {.next = bytes.bytes, .left = bytes.size};
    if (status == ORR_OK && !load_index(index, &reader, experiment->task_count))
        status = error_no_memory(error);
    if (status == ORR_OK && reader.failed)
        status = part_file_damaged(part, error);
    buffer_free(&bytes);
    return status;
}

void part_index_free(PartIndex *index)
{
    array_free(&index->blocks);
    array_free(&index->spans);
    *index = (PartIndex){0};
}

orr_status checkpoint_index_read(CheckpointIndex *index, const PartFile *checkpoint,
                                 const Experiment *experiment, uint64_t task, Error *error)
{
    Buffer bytes = {0};
    orr_status status = part_file_read_index(checkpoint, part_file_key(experiment), &bytes, error);
    Reader reader = {.next = bytes.bytes, .left = bytes.size, .failed = status != ORR_OK};
    reader_get(&reader, index, sizeof *index);
    buffer_free(&bytes);
    if (status == ORR_OK &&
        (reader.failed || index->log.task != task || task >= experiment->task_count))
        return part_file_damaged(checkpoint, error);
    return status;
}

uint64_t part_file_key_under(const Experiment *experiment, Revision revision)
{
    uint64_t key = hash_u64(experiment->identity, STREAM_VERSION);
    return revision == REVISION_1 ? key : hash_u64(key, revision);
}

uint64_t part_file_key(const Experiment *experiment)
{
    return part_file_key_under(experiment, experiment->model->revision);
}

orr_status part_file_switch_to(PartFile *file, const char *folder, PartFileName name, Error *error)
{
    Path path;
    TRY(part_file_path(folder, name, &path, error));
    if (file->open && strcmp(file->path.text, path.text) == 0)
        return ORR_OK;
    return part_file_open(file, path.text, error);
}
