#include "engine/parallel/phase_lanes.h"

#include <string.h>

#include "engine/parallel/pipeline.h"

/* Fewer words than this are copied in less time than it takes to start the lanes. */
enum { LEAST_SHARED_COPY = 16384 };

static bool add_lanes(Partition *part, PhaseLanes *phases)
{
    while (phases->lanes.count < part->parallel.team->size) {
        View *view = view_new(part);
        if (!view || !array_push(&phases->lanes, (PhaseLane){.view = view}))
            return false;
    }
    return true;
}

PhaseLanes *phase_lanes_find(Partition *part)
{
    if (!part->parallel.phases)
        part->parallel.phases = calloc(1, sizeof(PhaseLanes));
    if (!part->parallel.phases)
        lane_out_of_memory(&part->lane);
    return part->parallel.phases;
}

PhaseLanes *phase_begin(Partition *part, size_t chunk_count)
{
    PhaseLanes *phases = phase_lanes_find(part);
    if (!phases || !add_lanes(part, phases) || !array_reserve(&phases->chunks, chunk_count)) {
        lane_out_of_memory(&part->lane);
        return NULL;
    }
    censuses_catch_up(&part->world);
    phases->chunks.count = chunk_count;
    for (size_t i = 0; i < chunk_count; i++)
        phases->chunks.items[i] = (Chunk){0};
    part->parallel.doubt = DOUBT_SLIGHT;
    return phases;
}

static bool prepare_operation(Partition *part, const Instruction *at)
{
    if (at->op == OP_NEAR || at->op == OP_NEAREST)
        return space_prepare(&part->world,
                             (SpaceSearch){.literal = part->program->registers[at->d]});
    return at->op != OP_REFERRER_AT || inverse_ranks_complete(&part->world, at->k);
}

bool phase_prepare_routine(Partition *part, uint32_t routine)
{
    const Program *program = part->program;
    if (!program->effects[routine].builds_indexes)
        return true;
    for (uint32_t site = program->routines[routine].start; site < program->routines[routine].end;
         site++)
        if (!prepare_operation(part, &program->code[site]))
            return lane_out_of_memory(&part->lane);
    return true;
}

bool phase_prepare_handlers(Partition *part)
{
    const Schema *schema = &part->model->schema;
    for (uint32_t i = 0; i < schema->route_count; i++)
        if (schema->machines[schema->routes[i].recipient].partition == part->world.partition &&
            !phase_prepare_routine(part, part->spec.routes[i].deliver))
            return false;
    return true;
}

/* Lists grow and shrink, so their total at the end does not show whether it passed the limit on the
 * way. It cannot have, if no run of items took more than its share of the room. */
void phase_share_limits(View *view, const Partition *part, size_t shares)
{
    int64_t room = part->limits.elements - part->world.elements;
    view->part.limits.elements = view->part.world.elements + room / (int64_t)shares;
}

void phase_abort(const Partition *part)
{
    views_interrupt(part);
}

/* The lanes have gone past the item that fails first in serial order, or may have. So unless the
 * cause lies outside the model, only one lane can tell how the run ends. */
static bool take_failure(Partition *part, const Partition *view)
{
    if (view->lane.failure.kind == FAILURE_OF_MEMORY)
        return lane_out_of_memory(&part->lane);
    if (!flag_is_set(&part->lane.interrupted))
        return parallel_ask_for_redo(part);
    if (view->lane.failure.kind == FAILURE_OF_TIME) /* It may have the line at which it stuck. */
        part->outcome.failure = view->outcome.failure;
    return lane_out_of_time(&part->lane);
}

/* A view that was aborted has failed for want of time, so any other failure is the cause. */
static const Partition *find_failed_view(const PhaseLanes *phases, uint32_t lanes)
{
    const Partition *failed = NULL;
    for (uint32_t i = 0; i < lanes; i++) {
        const Partition *view = &phases->lanes.items[i].view->part;
        FailureKind kind = view->lane.failure.kind;
        if (kind != FAILURE_NONE &&
            (!failed || (failed->lane.failure.kind == FAILURE_OF_TIME &&
                         (kind != FAILURE_OF_TIME || view->outcome.failure))))
            failed = view;
    }
    return failed;
}

typedef struct Concatenation {
    const PhaseLanes *phases;
    JournalKind kind;
    Value *target;
    uint32_t lanes;
} Concatenation;

static void copy_chunks(void *context, uint32_t lane)
{
    const Concatenation *concatenation = context;
    Value *target = concatenation->target;
    for (size_t i = 0; i < concatenation->phases->chunks.count; i++) {
        const Chunk *chunk = &concatenation->phases->chunks.items[i];
        Span span = chunk->effects[concatenation->kind];
        if (span.count > 0 && chunk->lane % concatenation->lanes == lane)
            memcpy(target, span.words, span.count * sizeof(Value));
        target += span.count;
    }
}

static bool concatenate(Partition *part, JournalKind kind)
{
    Team *team = part->parallel.team;
    Concatenation concatenation = {.phases = part->parallel.phases, .kind = kind, .lanes = 1};
    size_t words = 0;
    for (size_t i = 0; i < concatenation.phases->chunks.count; i++)
        words += concatenation.phases->chunks.items[i].effects[kind].count;
    if (words == 0)
        return true;
    concatenation.target = journal_extend(&part->lane, kind, words);
    if (!concatenation.target)
        return lane_out_of_memory(&part->lane);
    if (words < LEAST_SHARED_COPY) {
        copy_chunks(&concatenation, 0);
    } else {
        concatenation.lanes = team->size;
        team->run(team, copy_chunks, &concatenation);
    }
    return true;
}

static bool apply_journal(Partition *part, JournalKind kind)
{
    const PhaseLanes *phases = part->parallel.phases;
    for (size_t i = 0; i < phases->chunks.count; i++)
        if (!journal_apply(part, kind, phases->chunks.items[i].effects[kind]))
            return false;
    return true;
}

static bool apply_rows_timed(Partition *part)
{
    const Team *team = part->parallel.team;
    double started = team->seconds();
    bool applied = apply_journal(part, JOURNAL_ROWS);
    part->parallel.row_seconds += team->seconds() - started;
    return applied;
}

static bool apply_effects(Partition *part)
{
    _Static_assert(JOURNAL_ROWS + 1 == JOURNAL_KINDS, "the log's journal is the last");
    for (JournalKind kind = 0; kind < JOURNAL_ROWS; kind++)
        if (!(kind < JOURNAL_AGENDA ? concatenate : apply_journal)(part, kind))
            return false;
    return part->spec.layout.log == LOG_NONE || apply_rows_timed(part);
}

bool phase_end(Partition *part, size_t consumed)
{
    const PhaseLanes *phases = part->parallel.phases;
    uint32_t lanes = part->parallel.team->size;
    const Partition *failed = find_failed_view(phases, lanes);
    for (uint32_t i = 0; i < lanes; i++)
        view_fold(phases->lanes.items[i].view, part);
    if (failed)
        return take_failure(part, failed);
    /* There were never more envelopes than if all were sent before any was delivered. */
    if (part->envelopes + (int64_t)consumed > part->limits.messages)
        return parallel_ask_for_redo(part);
    return apply_effects(part);
}

static void free_lane(PhaseLane *lane)
{
    for (size_t i = 0; i < lane->buckets.count; i++)
        array_free(&lane->buckets.items[i]);
    array_free(&lane->buckets);
    array_free(&lane->owners);
    array_free(&lane->marks);
    array_free(&lane->cursors);
    for (JournalKind kind = 0; kind < JOURNAL_KINDS; kind++)
        array_free(&lane->merged[kind]);
}

void phase_lanes_free(PhaseLanes *phases)
{
    if (!phases)
        return;
    for (size_t i = 0; i < phases->lanes.count; i++)
        free_lane(&phases->lanes.items[i]);
    array_free(&phases->lanes);
    array_free(&phases->chunks);
    pipeline_free(phases->pipeline);
    free(phases->route_needs);
    free(phases);
}
