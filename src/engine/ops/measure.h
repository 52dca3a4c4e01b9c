/* What measures read: groups, whole columns, samples and other results. */
#ifndef ORRERY_ENGINE_OPS_MEASURE_H
#define ORRERY_ENGINE_OPS_MEASURE_H

#include "base/plural.h"
#include "engine/batches.h"
#include "engine/ops/action.h"
#include "engine/parallel/phases.h"
#include "numeric/sum.h"

OPERATION(FORK_PASS)
{
    if (LIKELY(frame_world(f)->tables[k].count < f->part->parallel_from))
        return FLOW_NEXT;
    PhaseResult result =
        phases_stash_terms(f->part, k, f->part->program->first_pass + (uint32_t)b->i);
    return result == PHASE_FAILED ? FLOW_FAIL : jump_if(result == PHASE_DONE);
}

OPERATION(COUNT_SUBSET)
{
    const World *world = frame_world(f);
    return result_int(a, census_count(world, &world->censuses[k], (uint32_t)b->i));
}

OPERATION(SUBSET_MEMBER)
{
    World *world = frame_world(f);
    return result_int(a, census_member(world, &world->censuses[k], (uint32_t)b->i, (uint32_t)c->i));
}

OPERATION(COUNT_ENTRIES)
{
    const World *world = frame_world(f);
    return result_int(a, census_entries(world, &world->censuses[k], (uint32_t)b->i));
}

OPERATION(GROUP_OF)
{
    const Census *census = &frame_world(f)->censuses[k];
    return result_int(
        a, b->i < 0 ? -1 : (int64_t)census_group(frame_world(f), census, handle_row(b->i)));
}

OPERATION(MEAN_OF_INTS)
{
    if (!may_take_long(f))
        return FLOW_FAIL;
    const World *world = frame_world(f);
    uint32_t count = world->tables[frame_layout(f)->schema.fields[k].machine].count;
    return result_float(a, float_sum_of_ints(world->columns[k].values, count) / count);
}

OPERATION(COUNT_SAMPLES)
{
    return result_int(a, (int64_t)f->part->series[b->i].count);
}

OPERATION(SAMPLE_AT)
{
    const Samples *samples = &f->part->series[b->i];
    if (UNLIKELY((uint64_t)c->i >= samples->count))
        return FAIL(f,
                    "the index %" PRId64 " is outside the series '%.100s', which has %zu sample%s; "
                    "they count from 0",
                    c->i, f->part->model->observers.series[b->i].name, samples->count,
                    plural(samples->count));
    return result_float(a, samples->items[c->i]);
}

/* The scenario's own results are outputs of the routine that is running. */
OPERATION(RESULT)
{
    bool is_output = b->i < f->part->model->observers.final_count;
    return result_int(a, (is_output ? f->lane->outputs : f->part->results)[b->i].i);
}

OPERATION(RECORD_IN_GROUP)
{
    return op_RECORD(f, a, b, c, d, k + (uint32_t)b->i, site);
}

OPERATION(AVERAGE)
{
    TimeAverage *average = &f->part->averages[k];
    if (a->f != average->value) {
        time_average_accumulate(f->part, average, frame_world(f)->turn);
        average->value = a->f;
    }
    return FLOW_NEXT;
}

OPERATION(CHECK_INVARIANT)
{
    if (LIKELY(a->i))
        return FLOW_NEXT;
    return FAIL(f, "the invariant '%s' does not hold",
                f->part->model->observers.invariants[k].name);
}

#endif
