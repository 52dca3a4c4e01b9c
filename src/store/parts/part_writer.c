#include "store/parts/part_writer.h"

#include <assert.h>
#include <stdio.h>
#include <sys/random.h>

enum { PART_BYTES = 256 << 20 };

struct PartWriter {
    uint64_t key;
    Path folder;
    WriterOrigin origin;

    /* The part being written. There is none while `batch_count` is 0. */
    H5Writer file;
    PartFileName name;
    size_t batch_count, size;
    PartIndex index;
    ARRAY(uint64_t) obsolete_checkpoints;
};

orr_status part_writer_new(const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, PartWriter **writer, Error *error)
{
    Path path;
    *writer = NULL;
    TRY(path_format(&path, error, "%s", folder));
    *writer = malloc(sizeof **writer);
    if (!*writer)
        return error_no_memory(error);
    **writer = (PartWriter){.key = part_file_key(experiment), .folder = path, .origin = *origin};
    return ORR_OK;
}

static void reset_part(PartWriter *writer)
{
    h5_writer_discard(&writer->file);
    part_index_free(&writer->index);
    array_free(&writer->obsolete_checkpoints);
    writer->batch_count = writer->size = 0;
}

void part_writer_free(PartWriter *writer)
{
    if (writer)
        reset_part(writer);
    free(writer);
}

static orr_status create_part_file(const PartWriter *writer, PartFileName name, H5Writer *file,
                                   Error *error)
{
    Path path;
    TRY(part_file_path(writer->folder.text, name, &path, error));
    return h5_writer_open(file, path.text, error);
}

/* Frees `index`. */
static orr_status seal_part_file(const PartWriter *writer, PartFileName name, H5Writer *file,
                                 Buffer *index, Error *error)
{
    orr_status status = part_file_seal(file, writer->key, index, error);
    if (status == ORR_OK)
        receipt_create(writer->folder.text, name);
    buffer_free(index);
    return status;
}

orr_status part_writer_seal(PartWriter *writer, Error *error)
{
    if (writer->batch_count == 0)
        return ORR_OK;
    Buffer index = {0};
    writer->index.load.origin = writer->origin;
    part_index_save(&writer->index, &index);
    orr_status status = seal_part_file(writer, writer->name, &writer->file, &index, error);
    for (size_t i = 0; status == ORR_OK && i < writer->obsolete_checkpoints.count; i++)
        part_file_remove(writer->folder.text,
                         (PartFileName){FILE_CHECKPOINT, 0, writer->obsolete_checkpoints.items[i]});
    reset_part(writer);
    return status;
}

static orr_status begin_part(PartWriter *writer, Error *error)
{
    writer->name = (PartFileName){.kind = FILE_PART, .shard = writer->origin.shard};
    if (getentropy(&writer->name.number, sizeof writer->name.number) != 0)
        return error_system(error, "cannot name a part");
    return create_part_file(writer, writer->name, &writer->file, error);
}

static orr_status add_to_part(PartWriter *writer, const WriteBatch *batch, Error *error)
{
    if (writer->batch_count == 0)
        TRY(begin_part(writer, error));
    assert(writer->size < PART_BYTES); /* A full part is sealed at once. */
    char name[32];
    snprintf(name, sizeof name, "parcel%06zu", writer->batch_count++);
    uint64_t offset = part_file_add(&writer->file, name, &batch->bytes);
    bool stored = part_index_append(&writer->index, &batch->index, offset);
    for (size_t i = 0; stored && i < batch->obsolete_checkpoints.count; i++)
        stored = array_push(&writer->obsolete_checkpoints, batch->obsolete_checkpoints.items[i]);
    h5_writer_note_memory(&writer->file, stored);
    TRY(h5_writer_check(&writer->file, error));
    writer->size += batch->bytes.size;
    return writer->size >= PART_BYTES ? part_writer_seal(writer, error) : ORR_OK;
}

/* Sealing a checkpoint replaces the task's last one, so the blocks of log that the new one depends
 * on must be sealed first. */
static orr_status add_checkpoint(PartWriter *writer, const WriteBatch *batch, Error *error)
{
    CheckpointIndex index = {batch->checkpoint_log, extent_from(&batch->checkpoint, 0)};
    if (index.log.blocks > 0)
        TRY(part_writer_seal(writer, error));
    H5Writer file;
    PartFileName name = {FILE_CHECKPOINT, 0, index.log.task};
    TRY(create_part_file(writer, name, &file, error));
    index.state.offset = part_file_add(&file, "state", &batch->checkpoint);
    Buffer bytes = {0};
    buffer_put(&bytes, &index, sizeof index);
    return seal_part_file(writer, name, &file, &bytes, error);
}

orr_status part_writer_add(PartWriter *writer, WriteBatch *batch, Error *error)
{
    orr_status status = batch->bytes.size > 0 ? add_to_part(writer, batch, error) : ORR_OK;
    if (status == ORR_OK && batch->checkpoint.size > 0)
        status = add_checkpoint(writer, batch, error);
    write_batch_free(batch);
    return status;
}
