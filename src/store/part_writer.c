#include "store/part_writer.h"

#include <stdio.h>
#include <sys/random.h>

enum { PART_BYTES = 256 << 20 };

struct PartWriter {
    uint64_t key;
    Path folder;
    Origin origin;

    /* The part being written, if it has parcels. */
    H5Writer file;
    WorkName name;
    size_t parcel_count, size;
    PartIndex index;
    ARRAY(uint64_t) retired;
};

orr_status part_writer_new(const Experiment *experiment, const char *folder, const Origin *origin,
                           PartWriter **writer, Error *error)
{
    Path path;
    *writer = NULL;
    TRY(path_format(&path, error, "%s", folder));
    *writer = malloc(sizeof **writer);
    if (!*writer)
        return error_no_memory(error);
    **writer = (PartWriter){.key = work_key(experiment), .folder = path, .origin = *origin};
    return ORR_OK;
}

static void forget_part(PartWriter *writer)
{
    h5_writer_discard(&writer->file);
    part_index_free(&writer->index);
    array_free(&writer->retired);
    writer->parcel_count = writer->size = 0;
}

void part_writer_free(PartWriter *writer)
{
    if (writer)
        forget_part(writer);
    free(writer);
}

static orr_status open_work(const PartWriter *writer, WorkName name, H5Writer *file, Error *error)
{
    Path path;
    TRY(work_path(writer->folder.text, name, &path, error));
    return h5_writer_open(file, path.text, error);
}

/* Frees `index`. */
static orr_status seal_work(const PartWriter *writer, WorkName name, H5Writer *file, Buffer *index,
                            Error *error)
{
    orr_status status = capsule_seal(file, writer->key, index, error);
    if (status == ORR_OK)
        work_add_receipt(writer->folder.text, name);
    buffer_free(index);
    return status;
}

orr_status part_writer_seal(PartWriter *writer, Error *error)
{
    if (writer->parcel_count == 0)
        return ORR_OK;
    Buffer index = {0};
    writer->index.load.origin = writer->origin;
    part_index_save(&writer->index, &index);
    orr_status status = seal_work(writer, writer->name, &writer->file, &index, error);
    for (size_t i = 0; status == ORR_OK && i < writer->retired.count; i++)
        work_remove(writer->folder.text,
                    (WorkName){WORK_FILE_CHECKPOINT, 0, writer->retired.items[i]});
    forget_part(writer);
    return status;
}

static orr_status begin_part(PartWriter *writer, Error *error)
{
    writer->name = (WorkName){.kind = WORK_FILE_PART, .shard = writer->origin.shard};
    if (getentropy(&writer->name.number, sizeof writer->name.number) != 0)
        return error_system(error, "cannot name a part");
    return open_work(writer, writer->name, &writer->file, error);
}

static orr_status add_to_part(PartWriter *writer, const Parcel *parcel, Error *error)
{
    if (writer->parcel_count == 0)
        TRY(begin_part(writer, error));
    char name[32];
    snprintf(name, sizeof name, "parcel%06zu", writer->parcel_count++);
    uint64_t offset = capsule_add(&writer->file, name, &parcel->bytes);
    bool stored = part_index_append(&writer->index, &parcel->index, offset);
    for (size_t i = 0; stored && i < parcel->retired.count; i++)
        stored = array_push(&writer->retired, parcel->retired.items[i]);
    h5_writer_note_memory(&writer->file, stored);
    TRY(h5_writer_check(&writer->file, error));
    writer->size += parcel->bytes.size;
    return writer->size >= PART_BYTES ? part_writer_seal(writer, error) : ORR_OK;
}

/* The rename replaces the task's last checkpoint, so the log up to here must be safe first. */
static orr_status add_checkpoint(PartWriter *writer, const Parcel *parcel, Error *error)
{
    CheckpointIndex index = {parcel->checkpoint_log, extent_from(&parcel->checkpoint, 0)};
    if (index.log.blocks > 0)
        TRY(part_writer_seal(writer, error));
    H5Writer file;
    WorkName name = {WORK_FILE_CHECKPOINT, 0, index.log.task};
    TRY(open_work(writer, name, &file, error));
    index.state.offset = capsule_add(&file, "state", &parcel->checkpoint);
    Buffer bytes = {0};
    buffer_put(&bytes, &index, sizeof index);
    return seal_work(writer, name, &file, &bytes, error);
}

orr_status part_writer_add(PartWriter *writer, Parcel *parcel, Error *error)
{
    orr_status status = parcel->bytes.size > 0 ? add_to_part(writer, parcel, error) : ORR_OK;
    if (status == ORR_OK && parcel->checkpoint.size > 0)
        status = add_checkpoint(writer, parcel, error);
    parcel_free(parcel);
    return status;
}
