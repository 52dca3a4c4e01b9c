/* The merge lays the tasks' logs end to end and divides them into jobs of JOB_ROWS rows. It plans
 * from the parts' indexes and the tasks' records alone, and reads no log row. */
#include <assert.h>

#include "store/merge/merge_internal.h"

/* Where the runs have no log, no job ever fills. An empty job is then given after this many tasks,
 * so that the caller can attend to other things. */
enum { TASKS_PER_CALL = 1 << 16 };

/* Makes `rest` the next rows of the current task's log. Returns false if it has no more. */
static bool advance_to_rows(Merge *merge)
{
    if (merge->rest.rows > 0)
        return true;
    if (merge->next_block < merge->blocks.count) {
        const LocatedBlock *block = &merge->blocks.items[merge->next_block++];
        merge->rest = (RowRange){.part = block->part,
                                 .encoded = block->entry.encoded,
                                 .task = block->entry.end.task,
                                 .rows = LOG_BLOCK_ROWS};
    } else {
        merge->rest = merge->tail;
        merge->tail.rows = 0;
    }
    return merge->rest.rows > 0;
}

/* Adds as much of `rest` to the job as fits. Tails that lie side by side in one encoded block
 * become one range. Returns false if memory runs out. */
static bool add_range(Merge *merge)
{
    assert(merge->rest.rows > 0 && merge->rows < JOB_ROWS);
    RowRange range = merge->rest;
    range.target_row = merge->rows;
    if (range.rows > JOB_ROWS - range.target_row)
        range.rows = JOB_ROWS - range.target_row;
    merge->rest.source_row += range.rows;
    merge->rest.rows -= range.rows;
    merge->rows += range.rows;
    if (merge->ranges.count > 0) {
        RowRange *last = &merge->ranges.items[merge->ranges.count - 1];
        if (ranges_share_block(last, &range) && last->source_row + last->rows == range.source_row) {
            last->rows += range.rows;
            return true;
        }
    }
    return array_push(&merge->ranges, range);
}

static orr_status emit_job(Merge *merge, Buffer *job, Error *error)
{
    if (merge->rows == 0)
        return ORR_OK;
    assert(merge->first_row % JOB_ROWS == 0); /* Only the last job is short. */
    buffer_put_u64(job, merge->first_row);
    buffer_put(job, merge->ranges.items, merge->ranges.count * sizeof(RowRange));
    merge->first_row += merge->rows;
    merge->rows = merge->ranges.count = 0;
    table_set_rows(merge->log, merge->first_row);
    return job->failed ? error_no_memory(error) : h5_writer_check(&merge->canonical.writer, error);
}

orr_status merge_next_job(Merge *merge, Buffer *job, Error *error)
{
    job->size = 0;
    for (size_t taken = 0; merge->rows < JOB_ROWS;) {
        if (advance_to_rows(merge)) {
            if (!add_range(merge))
                return error_no_memory(error);
        } else if (merge->task == merge->experiment->task_count) {
            break;
        } else if (taken++ < TASKS_PER_CALL) {
            TRY(merge_read_task(merge, error));
        } else {
            buffer_put_u64(job, merge->first_row); /* a job with no ranges */
            return job->failed ? error_no_memory(error) : ORR_OK;
        }
    }
    return emit_job(merge, job, error);
}
