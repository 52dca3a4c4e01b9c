#include "engine/observe.h"

#include "engine/batches.h"
#include "engine/settings.h"

bool observe_init(Partition *part)
{
    Measures *measures = &part->measures;
    measures->last_levels = calloc(part->model->observers.series_count + 1, sizeof(double));
    return measures->last_levels && batches_init(part);
}

void observe_free(Partition *part)
{
    free(part->measures.last_levels);
    free(part->measures.batches);
}

static double take_sample(Partition *part, uint32_t series)
{
    double level = value_of_float(part->lane.outputs[series].f).f;
    if (!part->model->observers.series[series].is_increase)
        return level;
    double rise = level - part->measures.last_levels[series];
    part->measures.last_levels[series] = level;
    return value_of_float(rise).f;
}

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
        if (!array_push(&part->series[i], take_sample(part, i)))
            return lane_out_of_memory(&part->lane);
    }
    return true;
}

static bool observe_series(Partition *part, int64_t turn)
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

bool observe_skipped_turns(Partition *part, int64_t turn)
{
    batches_end_until(part, turn);
    return observe_series(part, turn);
}

static bool is_ours(const Partition *part, uint32_t result)
{
    return part->model->observers.results[result].partition == part->world.partition;
}

static bool run_observer(Partition *part, uint32_t routine)
{
    return !routine || part->backend->run(part, routine, HANDLE_NONE);
}

/* Without this sample, a series would never show the state that ended the run. */
bool observe_last_sample(Partition *part)
{
    if (part->model->revision < REVISION_2 || !part->observers->series ||
        part->world.turn % part->outcome.every == 0)
        return true;
    return run_observer(part, part->observers->series) && keep_samples(part);
}

static bool check_stop(Partition *part, bool *stops)
{
    if (!run_observer(part, part->observers->stop_when))
        return false;
    *stops = part->lane.outputs[0].i;
    if (*stops)
        part->last_turn = part->world.turn;
    return true;
}

bool observe_turn_but_last_sample(Partition *part, bool *stops)
{
    const PartitionProgram *observers = part->observers;
    int64_t turn = part->world.turn;
    if (!run_observer(part, observers->invariants) ||
        (part->next_sample <= turn && !observe_series(part, turn)) ||
        (observers->averages && !observe_averages(part)))
        return false;
    if (part->measures.batch_end <= turn)
        batches_end_until(part, turn);
    return !observers->stop_when || check_stop(part, stops);
}

bool observe_turn_in_full(Partition *part)
{
    bool stops = false;
    return observe_turn_but_last_sample(part, &stops) && (!stops || observe_last_sample(part));
}

static double final_average(const Partition *part, TimeAverage *average)
{
    int64_t end = part->world.turn + 1, turns = end - first_averaged_turn(part);
    time_average_accumulate(part, average, end);
    return turns > 0 ? average->sum / (double)turns : __builtin_nan("");
}

static void finish_statistics(Partition *part)
{
    const Observers *observers = &part->model->observers;
    uint32_t result = observers->final_count;
    for (uint32_t i = 0; i < observers->average_count; i++, result++)
        if (is_ours(part, result))
            part->results[result] = value_of_float(final_average(part, &part->averages[i]));
    for (uint32_t i = 0; i < observers->tally_count; i++, result += RESULTS_PER_TALLY)
        if (is_ours(part, result))
            tally_results(&part->tallies[i], &part->results[result]);
    for (uint32_t i = 0; i < batched_count(observers); i++, result++)
        if (is_ours(part, result))
            part->results[result] = value_of_float(batches_half_width(&part->measures.batches[i]));
}

/* The statistics come first, because the scenario's own results may read them. */
bool observe_results(Partition *part)
{
    const Observers *observers = &part->model->observers;
    finish_statistics(part);
    if (!run_observer(part, part->observers->finals))
        return false;
    for (uint32_t result = 0; result < observers->final_count; result++) {
        Value value = part->lane.outputs[result];
        if (is_ours(part, result))
            part->results[result] =
                observers->results[result].type == TYPE_FLOAT ? value_of_float(value.f) : value;
    }
    return true;
}

/* A census's counts are not saved, because loading the world counts them again. */
void observe_save(Partition *part, Buffer *buffer)
{
    const Observers *observers = &part->model->observers;
    for (uint32_t i = 0; i < observers->series_count; i++)
        if (observers->series[i].is_increase)
            buffer_put(buffer, &part->measures.last_levels[i], sizeof(double));
    censuses_catch_up(&part->world);
    for (uint32_t i = 0; i < part->model->schema.grouping_count; i++) {
        const Census *census = &part->world.censuses[i];
        buffer_put(buffer, census->entries, census->subset_count * sizeof *census->entries);
    }
    if (observers->ignored)
        buffer_put_u64(buffer, (uint64_t)part->lane.messages_ignored);
    batches_save(part, buffer);
}

/* It is small enough that adding to it cannot overflow. */
static int64_t read_count(Reader *reader)
{
    uint64_t count = reader_u64(reader);
    reader->failed |= count > INT64_MAX / 8;
    return (int64_t)count;
}

bool observe_load(Partition *part, Reader *reader)
{
    const Observers *observers = &part->model->observers;
    for (uint32_t i = 0; i < observers->series_count; i++)
        if (observers->series[i].is_increase)
            reader_get(reader, &part->measures.last_levels[i], sizeof(double));
    censuses_catch_up(&part->world);
    for (uint32_t i = 0; i < part->model->schema.grouping_count; i++) {
        Census *census = &part->world.censuses[i];
        for (uint32_t subset = 0; subset < census->subset_count; subset++)
            census->entries[subset] = read_count(reader);
    }
    if (observers->ignored)
        part->lane.messages_ignored = read_count(reader);
    batches_load(part, reader);
    return true;
}
