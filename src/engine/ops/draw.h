/* Draws from the entity's own stream. Arguments are in b, c and d. */
#ifndef ORRERY_ENGINE_OPS_DRAW_H
#define ORRERY_ENGINE_OPS_DRAW_H

#include "engine/ops/frame.h"
#include "numeric/draw.h"
#include "numeric/maths.h"

ALWAYS_INLINE Stream *own_stream(const Frame *f)
{
    return &f->part->runtimes[f->machine].streams[own_row(f)];
}

ALWAYS_INLINE bool is_within(double number, double least, double most)
{
    return number >= least && number <= most;
}

ALWAYS_INLINE bool is_finite(double number)
{
    return is_within(number, -__DBL_MAX__, __DBL_MAX__);
}

ALWAYS_INLINE bool is_positive(double number)
{
    return number > 0 && number <= __DBL_MAX__;
}

/* An argument for an error's text, in which the sign of a NaN would differ between CPUs. */
ALWAYS_INLINE double shown(const Value *argument)
{
    return value_of_float(argument->f).f;
}

OPERATION(RANDOM)
{
    return result_float(a, stream_unit(own_stream(f)));
}

/* Floats that are not negative are in the order of their bits, so one test passes all but -0. */
ALWAYS_INLINE bool is_probability(const Value *number)
{
    return LIKELY((uint64_t)number->i <= (uint64_t)(Value){.f = 1}.i) || number->f == 0;
}

OPERATION(CHANCE)
{
    if (UNLIKELY(!is_probability(b)))
        return FAIL(f, "chance(%g): a probability must be from 0 to 1; min(p, 1) caps one",
                    shown(b));
    return result_int(a, stream_unit(own_stream(f)) < b->f);
}

OPERATION(UNIFORM)
{
    if (UNLIKELY(!is_within(c->f - b->f, 0, __DBL_MAX__)))
        return FAIL(f, "uniform(%g, %g): the ends must be finite and in order", shown(b), shown(c));
    return result_float(a, b->f + (c->f - b->f) * stream_unit(own_stream(f)));
}

OPERATION(UNIFORM_INT)
{
    if (UNLIKELY(b->i > c->i))
        return FAIL(f, "uniform_int(%" PRId64 ", %" PRId64 "): the ends must be in order", b->i,
                    c->i);
    return result_int(a, draw_uniform_int(own_stream(f), b->i, c->i));
}

OPERATION(NORMAL)
{
    if (UNLIKELY(!is_finite(b->f) || !is_within(c->f, 0, __DBL_MAX__)))
        return FAIL(f, "normal(%g, %g): both must be finite, and the sd at least 0", shown(b),
                    shown(c));
    return result_float(a, b->f + c->f * draw_normal(own_stream(f)));
}

OPERATION(LOGNORMAL)
{
    if (UNLIKELY(!is_finite(b->f) || !is_within(c->f, 0, __DBL_MAX__)))
        return FAIL(f, "lognormal(%g, %g): both must be finite, and sigma at least 0", shown(b),
                    shown(c));
    return result_float(a, maths_exp(b->f + c->f * draw_normal(own_stream(f))));
}

OPERATION(EXPONENTIAL)
{
    if (UNLIKELY(!is_within(b->f, 0, __DBL_MAX__)))
        return FAIL(f, "exponential(%g): the mean must be finite and at least 0", shown(b));
    return result_float(a, b->f * draw_exponential(own_stream(f)));
}

OPERATION(GAMMA)
{
    if (UNLIKELY(!is_positive(b->f) || !is_positive(c->f)))
        return FAIL(f, "gamma_dist(%g, %g): both must be finite and above 0", shown(b), shown(c));
    return result_float(a, draw_gamma(own_stream(f), b->f, c->f));
}

OPERATION(WEIBULL)
{
    if (UNLIKELY(!is_positive(b->f) || !is_positive(c->f)))
        return FAIL(f, "weibull(%g, %g): both must be finite and above 0", shown(b), shown(c));
    return result_float(a, draw_weibull(own_stream(f), b->f, c->f));
}

OPERATION(TRIANGULAR)
{
    if (UNLIKELY(!is_within(c->f, b->f, d->f) || !is_finite(d->f - b->f)))
        return FAIL(f, "triangular(%g, %g, %g): they must be finite and in order", shown(b),
                    shown(c), shown(d));
    return result_float(a, draw_triangular(own_stream(f), b->f, c->f, d->f));
}

OPERATION(BETA)
{
    if (UNLIKELY(!is_positive(b->f) || !is_positive(c->f)))
        return FAIL(f, "beta_dist(%g, %g): both must be finite and above 0", shown(b), shown(c));
    return result_float(a, draw_beta(own_stream(f), b->f, c->f));
}

OPERATION(PARETO)
{
    if (UNLIKELY(!is_positive(b->f) || !is_positive(c->f)))
        return FAIL(f, "pareto(%g, %g): both must be finite and above 0", shown(b), shown(c));
    return result_float(a, draw_pareto(own_stream(f), b->f, c->f));
}

/* A Poisson draw whose mean is itself a gamma draw. */
OPERATION(NEGATIVE_BINOMIAL)
{
    if (UNLIKELY(!is_within(b->f, 0, DRAW_POISSON_MAX_MEAN) || !is_positive(c->f)))
        return FAIL(
            f,
            "negative_binomial(%g, %g): the mean must be from 0 to 2^53, and k finite and above 0",
            shown(b), shown(c));
    double mean = b->f * (draw_gamma(own_stream(f), c->f, 1) / c->f);
    return result_int(a, draw_poisson(own_stream(f),
                                      mean < DRAW_POISSON_MAX_MEAN ? mean : DRAW_POISSON_MAX_MEAN));
}

OPERATION(POISSON)
{
    if (UNLIKELY(!is_within(b->f, 0, DRAW_POISSON_MAX_MEAN)))
        return FAIL(f, "poisson(%g): the mean must be from 0 to 2^53", shown(b));
    return result_int(a, draw_poisson(own_stream(f), b->f));
}

OPERATION(BINOMIAL)
{
    if (UNLIKELY(b->i < 0 || !is_within(c->f, 0, 1)))
        return FAIL(f, "binomial(%" PRId64 ", %g): n must be at least 0, and p from 0 to 1", b->i,
                    shown(c));
    return result_int(a, draw_binomial(own_stream(f), b->i, c->f));
}

/* This is separate from the draw so that, if the mean depends on params alone, the logarithm is
 * taken once a run. */
OPERATION(GEOMETRIC_SCALE)
{
    return result_float(a, geometric_scale(b->f));
}

OPERATION(GEOMETRIC)
{
    if (UNLIKELY(c->f != c->f))
        return FAIL(f,
                    "the mean of geometric() or of an exponential dwell is %g, but must be finite "
                    "and at least 1",
                    shown(b));
    return result_int(a, draw_geometric(own_stream(f), c->f));
}

OPERATION(DRAW_BY_WEIGHT)
{
    return result_float(a, b->f > 0 ? b->f * stream_unit(own_stream(f)) : 0);
}

OPERATION(DRAW_BY_PROBABILITY)
{
    if (UNLIKELY(b->f > 1 + 1e-9))
        return FAIL(f, "the probabilities sum to %.12g, which is above 1", b->f);
    return result_float(a, b->f > 0 ? stream_unit(own_stream(f)) : 0);
}

/* At least half of an id index is live, so on average this takes at most two draws. */
OPERATION(PICK_ENTITY)
{
    const EntityTable *table = &frame_world(f)->tables[k];
    if (UNLIKELY(table->count == 0))
        return result_int(a, HANDLE_NONE);
    if (!world_can_drop(frame_layout(f), k))
        return result_int(a, (int64_t)stream_below(own_stream(f), table->count));
    const IdIndex *id_index = &table->id_index;
    for (;;) {
        Handle who =
            id_index->items[id_index->start +
                            stream_below(own_stream(f), id_index->count - id_index->start)];
        if (table->handles[handle_row(who)] == who)
            return result_int(a, who);
    }
}

OPERATION(PICK_IN_STATE)
{
    const StateMembers *members = &frame_world(f)->members[k];
    if (members->count == 0)
        return result_int(a, HANDLE_NONE);
    uint32_t row = members->items[stream_below(own_stream(f), members->count)];
    return result_int(a, frame_handle(f, frame_layout(f)->schema.states[k].machine, row));
}

OPERATION(PICK_NEIGHBOR)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    Neighbors near = frame_neighbors(f, k, b->i);
    if (near.first == near.end)
        return result_int(a, HANDLE_NONE);
    uint64_t place = stream_below(own_stream(f), (uint64_t)(near.end - near.first));
    return result_int(a, frame_neighbor(f, k, near.origin, near.first + (int64_t)place));
}

OPERATION(PICK_ELEMENT)
{
    if (UNLIKELY(b->i < 0))
        return fail_none(f);
    const List *list = world_list(frame_world(f), k, b->i);
    if (list->count == 0)
        return result_of_empty(f, a, k);
    return result_int(a, list_at(list, (uint32_t)stream_below(own_stream(f), list->count))->i);
}

OPERATION(PICK_IN_RANGE)
{
    return b->i < c->i ? result_int(a, draw_uniform_int(own_stream(f), b->i, c->i - 1))
                       : fail_empty(f);
}

OPERATION(PICK_POSITION)
{
    return result_int(a, (int64_t)stream_below(own_stream(f), (uint64_t)b->i));
}

OPERATION(PICK_STASHED)
{
    ValueArray *stash = &f->lane->stash;
    size_t mark = (size_t)b->i, count = stash->count - mark;
    stash->count = (size_t)c->i;
    if (count == 0)
        return k ? result_int(a, HANDLE_NONE) : fail_empty(f);
    return result_int(a, stash->items[mark + stream_below(own_stream(f), count)].i);
}

#endif
