#include "store/parts/part_writer.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

#include "store/format_version.h"
#include "store/parts/checkpoint_file.h"

enum { PART_BYTES = 256 << 20 };

/* A part that is being written. It has no file while `batch_count` is 0. */
typedef struct OpenPart {
    H5Writer file;
    PartFileName name;
    size_t batch_count, size;
    PartIndex index;
    ARRAY(uint64_t) obsolete_checkpoints;
} OpenPart;

struct PartWriter {
    const Experiment *experiment;
    Path folder;
    WriterOrigin origin;
    WarningSink warnings;
    OpenPart ordinary, outsized;
    LogMark longest; /* of the outsized logs whose tasks have not finished */
    bool has_lost_blocks;
};

orr_status part_writer_new(const Experiment *experiment, const char *folder,
                           const WriterOrigin *origin, WarningSink warnings, PartWriter **writer,
                           Error *error)
{
    Path path;
    *writer = NULL;
    TRY(path_format(&path, error, "%s", folder));
    *writer = malloc(sizeof **writer);
    if (!*writer)
        return error_no_memory(error);
    **writer = (PartWriter){
        .experiment = experiment, .folder = path, .origin = *origin, .warnings = warnings};
    return ORR_OK;
}

static void reset_part(OpenPart *part)
{
    part_file_discard(&part->file);
    part_index_free(&part->index);
    array_free(&part->obsolete_checkpoints);
    part->batch_count = part->size = 0;
}

void part_writer_free(PartWriter *writer)
{
    if (!writer)
        return;
    reset_part(&writer->ordinary);
    reset_part(&writer->outsized);
    free(writer);
}

/* Gives up a part that cannot be written, and the outsized one, which is the likely cause. */
static orr_status give_up(PartWriter *writer, OpenPart *part, orr_status status, Error *error)
{
    reset_part(part);
    reset_part(&writer->outsized);
    writer->has_lost_blocks = true;
    if (status == ORR_SYSTEM && writer->longest.blocks > 0)
        error_format(
            error,
            "%s. The log of run %" PRIu64 " had grown to %" PRIu64
            " rows. If that run has no end, bound it with --timeout; the same command resumes",
            error->text, experiment_task(writer->experiment, writer->longest.task).run,
            writer->longest.blocks * LOG_BLOCK_ROWS);
    return status;
}

static void include_tasks(PartFileName *name, uint64_t first, uint64_t count)
{
    if (name->end_task == 0 || first < name->first_task)
        name->first_task = first;
    if (first + count > name->end_task)
        name->end_task = first + count;
}

/* The part still has its temporary name, so it can be given another final one. */
static orr_status add_tasks_to_name(const PartWriter *writer, OpenPart *part, Error *error)
{
    const PartIndex *index = &part->index;
    for (size_t i = 0; i < index->blocks.count; i++)
        include_tasks(&part->name, index->blocks.items[i].end.task, 1);
    for (size_t i = 0; i < index->spans.count; i++)
        include_tasks(&part->name, index->spans.items[i].first.task, index->spans.items[i].count);
    return part_file_path(writer->folder.text, part->name, &part->file.sealed.path, error);
}

static orr_status finish_file(const PartWriter *writer, OpenPart *part, Error *error)
{
    Buffer index = {0};
    Extent extent;
    part->index.load.origin = writer->origin;
    part_index_save(&part->index, &index);
    orr_status status = part_file_add_index(&part->file, &index, &extent, error);
    buffer_free(&index);
    TRY(status);
    TRY(part_file_add_trailer(&part->file.sealed, extent, part_file_key(writer->experiment),
                              PART_FORMAT_VERSION, error));
    if (writer->origin.shard_count > 1)
        TRY(add_tasks_to_name(writer, part, error));
    return sealed_commit(&part->file.sealed, error);
}

/* Once blocks have been lost a finished task may lack some, so its checkpoint is kept. */
static orr_status seal_part(PartWriter *writer, OpenPart *part, Error *error)
{
    if (part->batch_count == 0)
        return ORR_OK;
    orr_status status = finish_file(writer, part, error);
    if (status != ORR_OK)
        return give_up(writer, part, status, error);
    receipt_create(writer->folder.text, part->name);
    for (size_t i = 0; i < part->obsolete_checkpoints.count && !writer->has_lost_blocks; i++)
        part_file_remove(
            writer->folder.text,
            (PartFileName){.kind = FILE_CHECKPOINT, .number = part->obsolete_checkpoints.items[i]});
    reset_part(part);
    return ORR_OK;
}

static bool has_blocks_of(const OpenPart *part, uint64_t task)
{
    for (size_t i = 0; i < part->index.blocks.count; i++)
        if (part->index.blocks.items[i].end.task == task)
            return true;
    return false;
}

static bool needs_outsized_part(const PartWriter *writer)
{
    const PartIndex *index = &writer->ordinary.index;
    for (size_t i = 0; i < index->spans.count; i++) {
        LogMark log = index->spans.items[i].first;
        if (log.blocks > 0 && has_blocks_of(&writer->outsized, log.task))
            return true;
    }
    return false;
}

orr_status part_writer_seal(PartWriter *writer, Error *error)
{
    Error later;
    orr_status status =
        needs_outsized_part(writer) ? seal_part(writer, &writer->outsized, error) : ORR_OK;
    orr_status ordinary = seal_part(writer, &writer->ordinary, status == ORR_OK ? error : &later);
    return status == ORR_OK ? ordinary : status;
}

static orr_status begin_part(const PartWriter *writer, OpenPart *part, Error *error)
{
    Path path;
    part->name = (PartFileName){.kind = FILE_PART, .shard = writer->origin.shard};
    if (getentropy(&part->name.number, sizeof part->name.number) != 0)
        return error_system(error, "cannot name a part");
    TRY(part_file_path(writer->folder.text, part->name, &path, error));
    return part_file_create(&part->file, path.text, error);
}

static orr_status append_batch(const PartWriter *writer, OpenPart *part, const WriteBatch *batch,
                               Error *error)
{
    if (part->batch_count == 0)
        TRY(begin_part(writer, part, error));
    assert(part->size < PART_BYTES); /* A full part is sealed at once. */
    char name[32];
    snprintf(name, sizeof name, "parcel%06zu", part->batch_count++);
    uint64_t offset = part_file_add(&part->file, name, &batch->bytes);
    bool stored = part_index_append(&part->index, &batch->index, offset);
    for (size_t i = 0; stored && i < batch->obsolete_checkpoints.count; i++)
        stored = array_push(&part->obsolete_checkpoints, batch->obsolete_checkpoints.items[i]);
    h5_writer_note_memory(&part->file, stored);
    part->size += batch->bytes.size;
    return h5_writer_check(&part->file, error);
}

static orr_status add_ordinary(PartWriter *writer, const WriteBatch *batch, Error *error)
{
    for (size_t i = 0; i < batch->index.spans.count; i++)
        if (batch->index.spans.items[i].first.task == writer->longest.task)
            writer->longest = (LogMark){0};
    orr_status status = append_batch(writer, &writer->ordinary, batch, error);
    if (status != ORR_OK)
        return give_up(writer, &writer->ordinary, status, error);
    return writer->ordinary.size >= PART_BYTES ? part_writer_seal(writer, error) : ORR_OK;
}

/* The tasks that have finished are sealed before an outsized log is begun, while there is room. */
static orr_status add_outsized(PartWriter *writer, const WriteBatch *batch, Error *error)
{
    OpenPart *part = &writer->outsized;
    if (writer->has_lost_blocks)
        return ORR_OK;
    if (part->batch_count == 0 && writer->ordinary.index.spans.count > 0)
        TRY(part_writer_seal(writer, error));
    LogMark end = batch->index.blocks.items[batch->index.blocks.count - 1].end;
    if (end.blocks > writer->longest.blocks)
        writer->longest = end;
    orr_status status = append_batch(writer, part, batch, error);
    if (status == ORR_OK)
        status = sealed_write_behind(&part->file.sealed, batch->bytes.size, error);
    if (status != ORR_OK)
        return give_up(writer, part, status, error);
    return part->size >= PART_BYTES ? seal_part(writer, part, error) : ORR_OK;
}

/* A checkpoint replaces the task's last one, so the blocks of log that it depends on must be sealed
 * first. */
static orr_status add_checkpoint(PartWriter *writer, CheckpointFile *checkpoint, Error *error)
{
    LogMark log = checkpoint->log;
    if (log.blocks > 0 && writer->has_lost_blocks)
        return ORR_OK;
    if (has_blocks_of(&writer->outsized, log.task))
        TRY(seal_part(writer, &writer->outsized, error));
    if (has_blocks_of(&writer->ordinary, log.task))
        TRY(part_writer_seal(writer, error));
    if (sealed_commit(&checkpoint->writer.sealed, error) == ORR_OK)
        receipt_create(writer->folder.text,
                       (PartFileName){.kind = FILE_CHECKPOINT, .number = log.task});
    else if (writer->warnings.warn)
        writer->warnings.warn(writer->warnings.context, error->text);
    return ORR_OK;
}

orr_status part_writer_add(PartWriter *writer, WriteBatch *batch, Error *error)
{
    orr_status status = ORR_OK;
    if (batch->bytes.size > 0)
        status = batch->outsized ? add_outsized(writer, batch, error)
                                 : add_ordinary(writer, batch, error);
    if (status == ORR_OK && batch->checkpoint)
        status = add_checkpoint(writer, batch->checkpoint, error);
    write_batch_free(batch);
    return status;
}
