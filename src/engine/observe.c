#include "engine/observe.h"

#include "engine/settings.h"

static bool keep_samples(Partition *part)
{
    const Observers *observers = &part->model->observers;
    for (uint32_t i = 0; i < observers->series_count; i++) {
        if (observers->series[i].partition != part->world.partition)
            continue;
        if (part->series[i].count == MAX_SAMPLES)
            return lane_fail(
                &part->lane,
                "a series has passed the limit of %d samples; set `every` under `observe`",
                MAX_SAMPLES);
        if (!array_push(&part->series[i], value_of_float(part->lane.outputs[i].f).f))
            return lane_out_of_memory(&part->lane);
    }
    return true;
}

bool observe_series(Partition *part, int64_t turn)
{
    for (bool known = false; part->next_sample <= turn; part->next_sample += part->outcome.every) {
        part->world.turn = part->next_sample;
        if (!known && !part->backend->run(part, part->observers->series, HANDLE_NONE))
            return false;
        if (!keep_samples(part))
            return false;
        known = !part->observers->series_read_turn;
    }
    return true;
}

static int64_t first_averaged_turn(const Partition *part)
{
    return part->first_recorded > 0 ? part->first_recorded : 1;
}

/* Adds the value held so far, for the turns before `end`. */
static void accumulate(const Partition *part, TimeAverage *average, int64_t end)
{
    int64_t first = first_averaged_turn(part);
    int64_t turns = end - (average->since > first ? average->since : first);
    if (turns > 0)
        average->sum += average->value * (double)turns;
    average->since = end;
}

static bool is_ours(const Partition *part, uint32_t result)
{
    return part->model->observers.results[result].partition == part->world.partition;
}

bool observe_averages(Partition *part)
{
    const Observers *observers = &part->model->observers;
    if (!part->backend->run(part, part->observers->averages, HANDLE_NONE))
        return false;
    for (uint32_t i = 0; i < observers->average_count; i++) {
        uint32_t result = observers->final_count + i;
        double value = part->lane.outputs[result].f;
        if (is_ours(part, result) && value != part->averages[i].value) {
            accumulate(part, &part->averages[i], part->world.turn);
            part->averages[i].value = value;
        }
    }
    return true;
}

static bool check_stop(Partition *part)
{
    if (!part->backend->run(part, part->observers->stop_when, HANDLE_NONE))
        return false;
    if (part->lane.outputs[0].i)
        part->last_turn = part->world.turn;
    return true;
}

bool observe_turn(Partition *part)
{
    return observe_series(part, part->world.turn) &&
           (!part->observers->averages || observe_averages(part)) &&
           (!part->observers->stop_when || check_stop(part));
}

static double final_average(const Partition *part, TimeAverage *average)
{
    int64_t end = part->world.turn + 1, turns = end - first_averaged_turn(part);
    accumulate(part, average, end);
    return turns > 0 ? average->sum / (double)turns : __builtin_nan("");
}

bool observe_results(Partition *part)
{
    const Observers *observers = &part->model->observers;
    if (!part->backend->run(part, part->observers->finals, HANDLE_NONE))
        return false;
    uint32_t result = 0;
    for (; result < observers->final_count; result++) {
        Value value = part->lane.outputs[result];
        if (is_ours(part, result))
            part->results[result] =
                observers->results[result].type == TYPE_FLOAT ? value_of_float(value.f) : value;
    }
    for (uint32_t i = 0; i < observers->average_count; i++, result++)
        if (is_ours(part, result))
            part->results[result] = value_of_float(final_average(part, &part->averages[i]));
    for (uint32_t i = 0; i < observers->tally_count; i++, result += RESULTS_PER_TALLY)
        if (is_ours(part, result))
            tally_results(&part->tallies[i], &part->results[result]);
    return true;
}
