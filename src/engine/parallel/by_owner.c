/* The items are a depth's envelopes, or a commit's writes. There are three stages, with barriers
 * between.
 *
 * 1. Each lane takes one chunk of the items, and sorts it into a bucket for each owner.
 * 2. Each owner executes its bucket of every chunk, and marks where each item's effects end.
 * 3. Each lane goes through its chunk again, and fetches each item's effects from its owner. */
#include "engine/parallel/by_owner.h"

#include "engine/messages.h"
#include "engine/parallel/phase_lanes.h"
#include "engine/sync.h"

/* Lanes own blocks of rows in turn. Long blocks share few cache lines, and short ones spread the
 * load of a small world. */
enum { MOST_BLOCK_BITS = 9, LEAST_BLOCKS_A_LANE = 16 };

typedef struct OwnerPhase {
    Partition *part;
    PhaseLanes *phases;
    bool is_commit;
    const unsigned *route_needs; /* unless it is a commit */
    const Value *items;
    size_t count, width;
    uint32_t lanes, block_bits;
    unsigned needs; /* of the whole phase, once lane 0 has passed stage 1 */
    atomic_bool has_failed;
} OwnerPhase;

static PhaseLane *lane_at(const OwnerPhase *phase, uint32_t lane)
{
    return &phase->phases->lanes.items[lane];
}

static unsigned needs_of_write(const Partition *part, const DeferredWrite *write)
{
    const Instruction *site = &part->program->code[write->site];
    if (site->op == OP_SPAWN || write_obstacle(&part->model->schema, site + 1) != OBSTACLE_NONE)
        return NEEDS_ONE_LANE;
    return journals_of_operation(site[1].op);
}

ALWAYS_INLINE bool sort_items(const OwnerPhase *phase, PhaseLane *own, const Value *item,
                              bool is_commit, size_t width)
{
    const unsigned *route_needs = phase->route_needs;
    uint16_t *owners = own->owners.items;
    ValueArray *buckets = own->buckets.items;
    uint32_t block_bits = phase->block_bits;
    uint64_t lanes = phase->lanes;
    unsigned needs = 0;
    for (size_t i = 0, count = own->owners.count; i < count; i++, item += width) {
        const DeferredWrite *write = (const DeferredWrite *)item;
        const Entry *envelope = (const Entry *)item;
        needs |=
            is_commit ? needs_of_write(phase->part, write) : route_needs[envelope_route(envelope)];
        uint32_t row = is_commit ? write->row : handle_row(envelope->target);
        uint32_t spread = (row >> block_bits) * 0x9e3779b9U;
        ValueArray *bucket = &buckets[owners[i] = (uint16_t)(spread * lanes >> 32)];
        size_t at = bucket->count;
        if (!array_reserve(bucket, at + width))
            return false;
        journal_prefetch_read(item);
        journal_prefetch_write(bucket->items + at);
        entry_copy((Entry *)(bucket->items + at), envelope, width);
        bucket->count = at + width;
    }
    own->needs = needs;
    return true;
}

_Static_assert(sizeof(DeferredWrite) == ENTRY_MIN_WIDTH * sizeof(Value), "entry_copy copies it");

static bool sort_chunk(const OwnerPhase *phase, uint32_t lane)
{
    PhaseLane *own = lane_at(phase, lane);
    size_t first = chunk_first_item(phase->count, phase->lanes, lane);
    size_t count = chunk_first_item(phase->count, phase->lanes, (size_t)lane + 1) - first;
    while (own->buckets.count < phase->lanes)
        if (!array_push(&own->buckets, (ValueArray){0}))
            return false;
    for (uint32_t i = 0; i < phase->lanes; i++)
        own->buckets.items[i].count = 0;
    if (!array_reserve(&own->owners, count))
        return false;
    own->owners.count = count;
    const Value *items = phase->items + first * phase->width;
    if (phase->is_commit)
        return sort_items(phase, own, items, true, ENTRY_MIN_WIDTH);
    if (phase->width == ENTRY_MIN_WIDTH)
        return sort_items(phase, own, items, false, ENTRY_MIN_WIDTH);
    if (phase->width == ENTRY_MIN_WIDTH + 1)
        return sort_items(phase, own, items, false, ENTRY_MIN_WIDTH + 1);
    return sort_items(phase, own, items, false, phase->width);
}

/* How many items an owner has in the chunks below `end`. */
static size_t count_owned(const OwnerPhase *phase, uint32_t owner, uint32_t end)
{
    size_t words = 0;
    for (uint32_t chunk = 0; chunk < end; chunk++)
        words += lane_at(phase, chunk)->buckets.items[owner].count;
    return words / phase->width;
}

/* The first marks stand for the start, so each item's effects lie between two. */
static bool start_marking(const OwnerPhase *phase, uint32_t lane, unsigned needs)
{
    PhaseLane *own = lane_at(phase, lane);
    View *view = own->view;
    Journals *journals = &view->journals;
    journals->marked_count = 0;
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        if (needs >> kind & 1)
            journals->marked_lengths[journals->marked_count++] =
                journal_place(&view->part.lane, journals, kind).length;
    if (!array_reserve(&own->marks,
                       (count_owned(phase, lane, phase->lanes) + 1) * journals->marked_count))
        return lane_out_of_memory(&view->part.lane);
    journals->marked_log = needs >> JOURNAL_ROWS & 1 ? &view->part.world : NULL;
    journals->next_mark = own->marks.items;
    journals_mark(journals);
    return true;
}

static bool execute_buckets(const OwnerPhase *phase, uint32_t lane, unsigned needs)
{
    Partition *view = &lane_at(phase, lane)->view->part;
    if (needs != 0 && !start_marking(phase, lane, needs))
        return false;
    for (uint32_t chunk = 0; chunk < phase->lanes; chunk++) {
        ValueArray bucket = lane_at(phase, chunk)->buckets.items[lane];
        view->delivering = bucket;
        phase_share_limits(lane_at(phase, lane)->view, phase->part,
                           (size_t)phase->lanes * phase->lanes);
        if (phase->is_commit
                ? !sync_execute(view, (DeferredWrite *)bucket.items, bucket.count / phase->width)
                : !view->backend->run_turns(view, view->world.turn, 1))
            return false;
    }
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        assert(needs >> kind & 1 || *journal_place(&view->lane, view->journals, kind).length == 0);
    return true;
}

static JournalPlace place_of(const OwnerPhase *phase, uint32_t lane, JournalKind kind)
{
    View *view = lane_at(phase, lane)->view;
    return journal_place(&view->part.lane, &view->journals, kind);
}

/* Points a cursor for each owner at the mark before its first item of this chunk, and gives the
 * number of words that the chunk's items added. */
static size_t place_cursors(const OwnerPhase *phase, uint32_t chunk, JournalKind kind,
                            unsigned needs)
{
    PhaseLane *own = lane_at(phase, chunk);
    size_t stride = (size_t)__builtin_popcount(needs), words = 0;
    size_t column = (size_t)__builtin_popcount(needs & ((1U << kind) - 1));
    for (uint32_t owner = 0; owner < phase->lanes; owner++) {
        JournalPlace place = place_of(phase, owner, kind);
        const size_t *mark =
            lane_at(phase, owner)->marks.items + count_owned(phase, owner, chunk) * stride + column;
        size_t items = own->buckets.items[owner].count / phase->width;
        own->cursors.items[owner] = (MarkCursor){mark, place.words};
        words += (mark[items * stride] - *mark) * place.item_words;
    }
    return words;
}

/* Copies each item's effects in turn, which come in multiples of `unit` words. */
ALWAYS_INLINE void gather(const PhaseLane *own, Value *to, size_t stride, size_t item_words,
                          size_t unit)
{
    MarkCursor *cursors = own->cursors.items;
    const uint16_t *owners = own->owners.items;
    for (size_t i = 0, count = own->owners.count; i < count; i++) {
        MarkCursor *cursor = &cursors[owners[i]];
        const size_t *mark = cursor->mark;
        const Value *words = cursor->words;
        size_t from = mark[0] * item_words, end = mark[stride] * item_words;
        cursor->mark = mark + stride;
        journal_prefetch_read(mark);
        for (; from < end; from += unit, to += unit) {
            journal_prefetch_read(words + from);
            journal_prefetch_write(to);
            for (size_t word = 0; word < unit; word++)
                to[word] = words[from + word];
        }
    }
}

static bool merge_journal(const OwnerPhase *phase, uint32_t chunk, JournalKind kind, unsigned needs)
{
    PhaseLane *own = lane_at(phase, chunk);
    size_t words = place_cursors(phase, chunk, kind, needs);
    if (words == 0)
        return true;
    if (!array_reserve(&own->merged[kind], words))
        return false;
    Value *to = own->merged[kind].items;
    phase->phases->chunks.items[chunk].effects[kind] = (Span){to, words};
    size_t stride = (size_t)__builtin_popcount(needs);
    size_t item_words = place_of(phase, chunk, kind).item_words;
    size_t entry_words = 1 + phase->part->spec.width;
    if (kind == JOURNAL_AGENDA && entry_words == 1 + ENTRY_MIN_WIDTH)
        gather(own, to, stride, 1, 1 + ENTRY_MIN_WIDTH);
    else
        gather(own, to, stride, item_words, kind == JOURNAL_AGENDA ? entry_words : 1);
    return true;
}

static bool merge_chunk(const OwnerPhase *phase, uint32_t chunk, unsigned needs)
{
    phase->phases->chunks.items[chunk].lane = chunk;
    if (!array_reserve(&lane_at(phase, chunk)->cursors, phase->lanes))
        return false;
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        if (needs >> kind & 1 && !merge_journal(phase, chunk, kind, needs))
            return false;
    return true;
}

static unsigned collect_needs(const OwnerPhase *phase)
{
    unsigned needs = needs_of_log(phase->part);
    for (uint32_t i = 0; i < phase->lanes; i++)
        needs |= lane_at(phase, i)->needs;
    return needs;
}

static void run_lane(void *context, uint32_t lane)
{
    OwnerPhase *phase = context;
    Team *team = phase->part->parallel.team;
    PhaseLane *own = lane_at(phase, lane);
    if (!sort_chunk(phase, lane))
        own->needs = NEEDS_ONE_LANE; /* Memory ran out, and one lane can do without buckets. */
    team->barrier(team);
    unsigned needs = collect_needs(phase);
    if (lane == 0)
        phase->needs = needs;
    if (needs & NEEDS_ONE_LANE)
        return;
    view_open(own->view, phase->part);
    if (!execute_buckets(phase, lane, needs))
        phase_abort(phase->part);
    view_close(own->view, phase->part);
    if (needs == 0)
        return;
    if (own->view->part.lane.failure.kind != FAILURE_NONE)
        phase->has_failed = true;
    team->barrier(team);
    if (!phase->has_failed && !merge_chunk(phase, lane, needs))
        lane_out_of_memory(&own->view->part.lane);
}

/* Whether an item has an obstacle shows only as it is sorted, so the phase may still decline. */
static PhaseResult run_phase(OwnerPhase *phase)
{
    Partition *part = phase->part;
    Team *team = part->parallel.team;
    phase->lanes = team->size;
    phase->phases = phase_begin(part, team->size);
    if (!phase->phases)
        return PHASE_FAILED;
    int64_t least_rows = (int64_t)team->size * LEAST_BLOCKS_A_LANE;
    while (phase->block_bits < MOST_BLOCK_BITS &&
           least_rows << (phase->block_bits + 1) <= part->world.live)
        phase->block_bits++;
    team->run(team, run_lane, phase);
    if (phase->needs & NEEDS_ONE_LANE)
        return PHASE_DECLINED;
    return phase_end(part, phase->is_commit ? 0 : phase->count) ? PHASE_DONE : PHASE_FAILED;
}

PhaseResult by_owner_deliver(Partition *part, const unsigned *route_needs)
{
    return run_phase(&(OwnerPhase){.part = part,
                                   .route_needs = route_needs,
                                   .items = part->delivering.items,
                                   .count = part->delivering.count / part->spec.width,
                                   .width = part->spec.width});
}

PhaseResult phases_commit(Partition *part)
{
    if (needs_of_write(part, part->lane.writes.items) & NEEDS_ONE_LANE)
        return PHASE_DECLINED;
    return run_phase(&(OwnerPhase){.part = part,
                                   .is_commit = true,
                                   .items = (const Value *)part->lane.writes.items,
                                   .count = part->lane.writes.count,
                                   .width = ENTRY_MIN_WIDTH});
}
