#include "engine/parallel/view.h"

#include <string.h>

#include "engine/buffer.h"

void *allocate_apart(size_t count, size_t item_size)
{
    size_t size = (count * item_size / LANES_APART + 1) * LANES_APART;
    void *memory = aligned_alloc(LANES_APART, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static orr_status keep_rows(void *context, const LogBlock *block, Error *error)
{
    Journals *journals = context;
    if (block->count == 0)
        return ORR_OK;
    if (!array_reserve(&journals->rows, journals->rows.count + block->count))
        return error_no_memory(error);
    LogRow *rows = journals->rows.items + journals->rows.count;
    for (uint32_t i = 0, count = block->count; i < count; i++) {
        journal_prefetch_write(rows + i);
        rows[i] = log_block_row(block, i);
    }
    journals->rows.count += block->count;
    return ORR_OK;
}

static bool allocate_lane(View *view, const Partition *part)
{
    const Program *program = part->program;
    Lane *lane = &view->part.lane;
    if (part->spec.layout.log != LOG_NONE) {
        LogSink sink = {calloc(1, sizeof(LogBlock)), keep_rows, &view->journals};
        lane->log = (LogWriter){.sink = sink, .error = &view->log_error};
        if (!sink.block)
            return false;
    }
    lane->registers =
        allocate_apart((size_t)program->register_count + program->output_count, sizeof(Value));
    lane->memos = allocate_apart(program->memoizes ? 1 << MEMO_BITS : 0, sizeof(Memo));
    lane->durations.rounding = allocate_apart(part->model->rounded_count, sizeof(RoundingTotals));
    if (!lane->registers || !lane->memos || !lane->durations.rounding)
        return false;
    lane->outputs = lane->registers + program->register_count;
    return lane_select_buffers(lane, program->buffer_count);
}

static bool allocate_copies(View *view, const Partition *part)
{
    const Schema *schema = &part->model->schema;
    view->tables = allocate_apart(schema->machine_count, sizeof *view->tables);
    view->members = allocate_apart(schema->state_count, sizeof *view->members);
    view->runtimes = allocate_apart(schema->machine_count, sizeof *view->runtimes);
    view->guards = allocate_apart(schema->route_count, sizeof *view->guards);
    view->slot_counts = allocate_apart(part->spec.metrics ? WHEEL_SLOTS : 0, sizeof(int64_t));
    return view->tables && view->members && view->runtimes && view->guards && view->slot_counts;
}

View *view_new(Partition *part)
{
    View *view = allocate_apart(1, sizeof *view);
    if (!view)
        return NULL;
    /* An interrupt sets the partition's flag and then goes through its views. The order here is the
     * reverse, so at least one of the two sees what the other has done. */
    view->next = part->views;
    __atomic_store_n(&part->views, view, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&part->lane.interrupted, __ATOMIC_SEQ_CST))
        views_interrupt(part);
    return allocate_lane(view, part) && allocate_copies(view, part) ? view : NULL;
}

void views_free(Partition *part)
{
    for (View *view = part->views, *next; view; view = next) {
        next = view->next;
        free(view->part.lane.log.sink.block);
        lane_release(&view->part.lane);
        arena_free(&view->part.texts);
        agenda_free(&view->part.agenda);
        journals_free(&view->journals);
        free(view->tables);
        free(view->members);
        free(view->runtimes);
        free(view->guards);
        free(view->slot_counts);
        free(view);
    }
}

void views_interrupt(const Partition *part)
{
    for (View *view = __atomic_load_n(&part->views, __ATOMIC_SEQ_CST); view; view = view->next)
        __atomic_store_n(&view->part.lane.interrupted, true, __ATOMIC_RELAXED);
}

#define COPY(to, from, count) memcpy(to, from, (count) * sizeof *(to))

void view_open(View *view, const Partition *part)
{
    const Schema *schema = &part->model->schema;
    Partition *copy = memcpy(&view->part, part, offsetof(Partition, lane));
    copy->world.tables = COPY(view->tables, part->world.tables, schema->machine_count);
    copy->world.members = COPY(view->members, part->world.members, schema->state_count);
    copy->runtimes = COPY(view->runtimes, part->runtimes, schema->machine_count);
    copy->guards = COPY(view->guards, part->guards, schema->route_count);
    COPY(copy->lane.registers, part->lane.registers, part->program->register_count);
    for (size_t i = 0; i < part->machines.count; i++)
        copy->runtimes[part->machines.items[i]].due.count = 0;
    copy->world.log = &copy->lane.log;
    copy->world.moves = &view->journals.moves;
    copy->journals = &view->journals;
    copy->slot_counts = view->slot_counts;
    copy->delivering = (ValueArray){0};
    copy->is_view = true;
    copy->parallel_from = SIZE_MAX;
    view->journals.next_mark = NULL;
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        *journal_place(&copy->lane, &view->journals, kind).length = 0;
}

void view_close(View *view, const Partition *part)
{
    Partition *copy = &view->part;
    if (part->spec.layout.log != LOG_NONE)
        world_flush_log(&copy->world);
    if (copy->lane.log.status != ORR_OK || view->journals.moves.failed)
        lane_out_of_memory(&copy->lane);
    for (uint32_t i = 0; i < part->model->schema.state_count; i++)
        view->members[i].count -= part->world.members[i].count;
    copy->world.live -= part->world.live;
    copy->world.elements -= part->world.elements;
    copy->envelopes -= part->envelopes;
    copy->queued -= part->queued;
    copy->stale -= part->stale;
}

static void fold_notes(View *view, Partition *part)
{
    if (view->part.lane.counters.cascade_loops_detected > 0)
        for (uint32_t i = 0; i < part->model->schema.route_count; i++) {
            part->guards[i].looped |= view->guards[i].looped;
            part->guards[i].too_deep |= view->guards[i].too_deep;
        }
    DurationNotes *notes = &view->part.lane.durations;
    for (uint32_t i = 0; i < notes->negative_count; i++)
        durations_note_negative(&part->lane.durations, part->program, notes->negative_sites[i]);
    for (uint32_t i = 0; i < part->model->rounded_count; i++) {
        part->lane.durations.rounding[i].wanted += notes->rounding[i].wanted;
        part->lane.durations.rounding[i].given += notes->rounding[i].given;
        notes->rounding[i] = (RoundingTotals){0};
    }
}

void view_fold(View *view, Partition *part)
{
    Partition *copy = &view->part;
    fold_notes(view, part);
    for (uint32_t i = 0; i < part->model->schema.state_count; i++)
        part->world.members[i].count += view->members[i].count;
    for (size_t i = 0; part->spec.metrics && i < WHEEL_SLOTS; i++) {
        part->slot_counts[i] += view->slot_counts[i];
        view->slot_counts[i] = 0;
    }
    part->world.live += copy->world.live;
    part->world.elements += copy->world.elements;
    part->envelopes += copy->envelopes;
    part->queued += copy->queued;
    part->stale += copy->stale;
    part->outcome.queue.overflowed += copy->outcome.queue.overflowed;
    part->lane.messages_ignored += copy->lane.messages_ignored;
    counters_add(&part->lane.counters, &copy->lane.counters);
    copy->outcome.queue.overflowed = copy->lane.messages_ignored = 0;
    copy->lane.counters = (Counters){0};
}
