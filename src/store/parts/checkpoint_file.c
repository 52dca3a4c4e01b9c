#include "store/parts/checkpoint_file.h"

#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "store/format_version.h"
#include "store/parts/encoded_block.h"

/* One pass over a task's state, which measures it or writes it. */
typedef struct StatePass {
    HashStream *hash;
    SealedFile *file;
    uint64_t size;
    orr_status status;
    Error error;
} StatePass;

static bool measure_piece(void *context, const void *bytes, size_t size)
{
    StatePass *pass = context;
    hash_stream_add(pass->hash, bytes, size);
    pass->size += size;
    return true;
}

static bool write_piece(void *context, const void *bytes, size_t size)
{
    StatePass *pass = context;
    pass->status = sealed_write(pass->file, bytes, size, &pass->error);
    pass->size += size;
    return pass->status == ORR_OK;
}

static orr_status save_state(TaskState task, ByteSink sink, Error *error)
{
    const StatePass *pass = sink.context;
    Buffer state = {.sink = &sink};
    if (task.block)
        log_block_save(task.block, &state);
    orr_status status = partition_save(task.partition, &state, error);
    buffer_flush(&state);
    if (pass->status != ORR_OK)
        status = error_set(error, pass->status, "%s", pass->error.text);
    else if (state.failed)
        status = error_no_memory(error);
    buffer_free(&state);
    return status;
}

/* HDF5 must know a dataset's size before it gives it a place, so the state is gone over twice. */
static orr_status measure_state(TaskState task, Extent *extent, Error *error)
{
    StatePass pass = {.hash = hash_stream_new()};
    if (!pass.hash)
        return error_no_memory(error);
    orr_status status = save_state(task, (ByteSink){measure_piece, &pass}, error);
    *extent = (Extent){.size = pass.size, .checksum = hash_stream_result(pass.hash)};
    hash_stream_free(pass.hash);
    return status;
}

static orr_status write_state(TaskState task, SealedFile *file, Extent extent, Error *error)
{
    if (lseek(file->descriptor, (off_t)extent.offset, SEEK_SET) < 0)
        return error_system(error, "cannot write '%s'", file->path.text);
    StatePass pass = {.file = file};
    TRY(save_state(task, (ByteSink){write_piece, &pass}, error));
    assert(pass.size == extent.size);
    return ORR_OK;
}

/* The file is synced here, so that the rank's writer never waits for a large checkpoint. */
static orr_status write_file(H5Writer *writer, const char *path, uint64_t key, TaskState task,
                             Error *error)
{
    CheckpointIndex index = {.log = *task.log};
    TRY(measure_state(task, &index.state, error));
    TRY(part_file_create(writer, path, error));
    index.state.offset = part_file_reserve(writer, "state", index.state.size);
    Extent index_extent;
    TRY(part_file_add_index(writer, &(Buffer){.bytes = (char *)&index, .size = sizeof index},
                            &index_extent, error));
    TRY(write_state(task, &writer->sealed, index.state, error));
    TRY(part_file_add_trailer(&writer->sealed, index_extent, key, CHECKPOINT_FORMAT_VERSION,
                              error));
    return fsync(writer->sealed.descriptor) == 0 ? ORR_OK
                                                 : error_system(error, "cannot write '%s'", path);
}

static PartFileName name_of(TaskState task)
{
    return (PartFileName){.kind = FILE_CHECKPOINT, .number = task.log->task};
}

orr_status checkpoint_file_write(const Experiment *experiment, const char *folder, TaskState task,
                                 CheckpointFile **file, Error *error)
{
    Path path;
    TRY(part_file_path(folder, name_of(task), &path, error));
    CheckpointFile *made = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(error);
    made->log = *task.log;
    orr_status status =
        write_file(&made->writer, path.text, part_file_key(experiment), task, error);
    if (status == ORR_OK)
        *file = made;
    else
        checkpoint_file_free(made);
    return status;
}

orr_status checkpoint_file_save_as(const Experiment *experiment, const char *path, TaskState task,
                                   Error *error)
{
    H5Writer writer = {0};
    orr_status status = write_file(&writer, path, part_file_key(experiment), task, error);
    if (status == ORR_OK)
        status = sealed_commit(&writer.sealed, error);
    part_file_discard(&writer);
    return status;
}

void checkpoint_file_free(CheckpointFile *file)
{
    if (file)
        part_file_discard(&file->writer);
    free(file);
}

/* The part of an extent that is in memory: the bytes of `window` from `next` on are still unread.
 */
typedef struct ExtentReader {
    const PartFile *file;
    Extent rest;
    ARRAY(char) window;
    size_t next;
    orr_status status;
    Error error;
} ExtentReader;

static orr_status refill(ExtentReader *reader, size_t least)
{
    size_t kept = reader->window.count - reader->next;
    size_t total = least > STREAM_PIECE_BYTES ? least : STREAM_PIECE_BYTES;
    size_t size = total - kept < reader->rest.size ? total - kept : reader->rest.size;
    if (!array_reserve(&reader->window, total))
        return error_no_memory(&reader->error);
    memmove(reader->window.items, reader->window.items + reader->next, kept);
    reader->next = 0;
    reader->window.count = kept + size;
    reader->rest.offset += size;
    reader->rest.size -= size;
    return part_file_read_at(reader->file, reader->rest.offset - size, reader->window.items + kept,
                             size, &reader->error);
}

static const void *next_bytes(void *context, size_t size)
{
    ExtentReader *reader = context;
    if (size >= reader->window.count - reader->next)
        reader->status = refill(reader, size);
    if (reader->status != ORR_OK)
        return NULL;
    reader->next += size;
    return reader->window.items + reader->next - size;
}

static orr_status load_state(const PartFile *file, Extent extent, TaskState task, Error *error)
{
    if (extent.size > file->size)
        return part_file_damaged(file, error);
    ExtentReader bytes = {.file = file, .rest = extent};
    Reader state = {.left = extent.size, .source = &(ByteSource){next_bytes, &bytes}};
    if (task.block)
        log_block_load(task.block, &state);
    orr_status status = state.failed ? part_file_damaged(file, error)
                                     : partition_load(task.partition, &state, error);
    array_free(&bytes.window);
    return bytes.status == ORR_OK ? status : error_set(error, bytes.status, "%s", bytes.error.text);
}

/* Every byte is checked before any is parsed. */
static orr_status read_file(PartFile *file, const Experiment *experiment, TaskState task,
                            Error *error)
{
    CheckpointIndex index;
    TRY(checkpoint_index_read(&index, file, experiment, task.log->task, error));
    TRY(part_file_verify(file, error));
    *task.log = index.log;
    return load_state(file, index.state, task, error);
}

bool checkpoint_file_exists(const char *folder, uint64_t task)
{
    Path path;
    Error ignored;
    PartFileName name = {.kind = FILE_CHECKPOINT, .number = task};
    return part_file_path(folder, name, &path, &ignored) == ORR_OK && access(path.text, F_OK) == 0;
}

orr_status checkpoint_file_read(const Experiment *experiment, const char *folder, TaskState task,
                                Error *error)
{
    PartFile file = {0};
    orr_status status = part_file_switch_to(&file, folder, name_of(task), error);
    if (status == ORR_OK)
        status = read_file(&file, experiment, task, error);
    part_file_close(&file);
    return status;
}

orr_status checkpoint_file_load_from(const Experiment *experiment, const char *path, TaskState task,
                                     Error *error)
{
    PartFile file = {0};
    orr_status status = part_file_open(&file, path, error);
    if (status == ORR_OK)
        status = read_file(&file, experiment, task, error);
    part_file_close(&file);
    return status;
}
