/* A file is overwritten in place. It starts with a hash of the rest, so a reader that meets it half
 * written passes over it. */
#include "store/activity.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"
#include "store/merge/manifest.h"

#define SPENT_PREFIX "spent-"
#define RUNNING_PREFIX "running-"

typedef struct ActivityHead {
    double written, expires; /* seconds since 1970 */
    uint64_t threads;
} ActivityHead;

static bool spent_path(const char *folder, uint64_t task, Path *path)
{
    Error ignored;
    return path_format(path, &ignored, "%s/" PRIVATE_NAME "/" SPENT_PREFIX "%" PRIu64, folder,
                       task) == ORR_OK;
}

static bool running_path(const char *folder, uint32_t shard, uint32_t rank, Path *path)
{
    Error ignored;
    return path_format(path, &ignored, "%s/" PRIVATE_NAME "/" RUNNING_PREFIX "%u-%u", folder, shard,
                       rank) == ORR_OK;
}

bool is_activity_file(const char *name)
{
    return starts_with(name, SPENT_PREFIX) || starts_with(name, RUNNING_PREFIX);
}

static void write_checked(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        return;
    (void)fwrite(&(uint64_t){hash_bytes(0, bytes, size)}, sizeof(uint64_t), 1, file);
    (void)fwrite(bytes, 1, size, file);
    (void)fclose(file);
}

/* The reader has failed if the file is missing or not whole. The caller frees `bytes`. */
static Reader read_checked(const char *path, Buffer *bytes)
{
    Error ignored;
    bool found = path_read(path, bytes, &ignored) == ORR_OK;
    Reader reader = {.next = bytes->bytes, .left = bytes->size, .failed = !found};
    uint64_t hash = reader_u64(&reader);
    reader.failed = reader.failed || hash != hash_bytes(0, reader.next, reader.left);
    return reader;
}

void spent_time_write(const char *folder, uint64_t task, TaskTime time)
{
    Path path;
    if (spent_path(folder, task, &path))
        write_checked(path.text, &time, sizeof time);
}

bool spent_time_read(const char *folder, uint64_t task, TaskTime *time)
{
    Path path;
    Buffer bytes = {0};
    Reader reader = spent_path(folder, task, &path) ? read_checked(path.text, &bytes) : (Reader){0};
    reader_get(&reader, time, sizeof *time);
    buffer_free(&bytes);
    return !reader.failed;
}

void spent_time_remove(const char *folder, uint64_t task)
{
    Path path;
    if (spent_path(folder, task, &path))
        unlink(path.text);
}

void activity_write(const char *folder, uint32_t shard, uint32_t rank, const Activity *activity,
                    double valid_seconds)
{
    double now = manifest_clock();
    ActivityHead head = {now, now + valid_seconds, activity->threads};
    Buffer bytes = {0};
    buffer_put(&bytes, &head, sizeof head);
    buffer_put(&bytes, activity->tasks.items, activity->tasks.count * sizeof(TaskUnderWay));
    Path path;
    if (!bytes.failed && running_path(folder, shard, rank, &path))
        write_checked(path.text, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

void activity_remove(const char *folder, uint32_t shard, uint32_t rank)
{
    Path path;
    if (running_path(folder, shard, rank, &path))
        unlink(path.text);
}

/* Returns false if memory runs out. */
static bool add_rank(Activity *activity, Reader reader)
{
    ActivityHead head;
    reader_get(&reader, &head, sizeof head);
    double now = manifest_clock();
    if (reader.failed || now > head.expires)
        return true;
    activity->threads += head.threads;
    while (reader.left >= sizeof(TaskUnderWay)) {
        TaskUnderWay task;
        reader_get(&reader, &task, sizeof task);
        task.seconds += fmax(now - head.written, 0);
        if (!array_push(&activity->tasks, task))
            return false;
    }
    return true;
}

static orr_status read_rank(void *activity, const char *name, const char *path, Error *error)
{
    if (!starts_with(name, RUNNING_PREFIX))
        return ORR_OK;
    Buffer bytes = {0};
    bool added = add_rank(activity, read_checked(path, &bytes));
    buffer_free(&bytes);
    return added ? ORR_OK : error_no_memory(error);
}

static int compare_tasks(const void *a, const void *b)
{
    uint64_t left = ((const TaskUnderWay *)a)->task, right = ((const TaskUnderWay *)b)->task;
    return (left > right) - (left < right);
}

orr_status activity_read(const char *folder, Activity *activity, Error *error)
{
    TRY(list_files(folder, PRIVATE_NAME, read_rank, activity, error));
    if (activity->tasks.count > 0)
        qsort(activity->tasks.items, activity->tasks.count, sizeof(TaskUnderWay), compare_tasks);
    return ORR_OK;
}
