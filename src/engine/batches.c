#include "engine/batches.h"

#include <math.h>

#include "model/settings.h"

static int64_t batch_count(const Partition *part)
{
    return settings_int(part->settings, part->model->observers.batches, 0);
}

/* The batches are cut from the planned length of the run, whether or not `stop_when` ends it. */
static void plan_next_batch(Partition *part)
{
    Measures *measures = &part->measures;
    int64_t start = first_averaged_turn(part) - 1, count = batch_count(part);
    __int128 length = (__int128)settings_int(part->settings, part->model->turns, 0) - start;
    assert(measures->batches_ended >= 0);
    measures->batch_end = measures->batches_ended < count && length > 0
                              ? start + (int64_t)(length * (measures->batches_ended + 1) / count)
                              : TURN_FOREVER;
}

bool batches_init(Partition *part)
{
    plan_next_batch(part);
    part->measures.batches = calloc(batched_count(&part->model->observers) + 1, sizeof(BatchMeans));
    return part->measures.batches != NULL;
}

/* A batch with no turns or no values has no mean. */
static void add_mean(BatchMeans *batches, double sum, double weight)
{
    if (weight > batches->weight)
        moments_add(&batches->means, (sum - batches->sum) / (weight - batches->weight));
    batches->sum = sum;
    batches->weight = weight;
}

static void end_batch(Partition *part)
{
    const Observers *observers = &part->model->observers;
    BatchMeans *batches = part->measures.batches;
    int64_t end = part->measures.batch_end + 1;
    for (uint32_t i = 0; i < observers->average_count; i++)
        add_mean(batches++, time_average_sum(part, &part->averages[i], end),
                 (double)(end - first_averaged_turn(part)));
    for (uint32_t i = 0; i < observers->tally_count; i++)
        add_mean(batches++, part->tallies[i].moments.sum, (double)part->tallies[i].moments.count);
}

void batches_end_until(Partition *part, int64_t turn)
{
    while (part->measures.batch_end <= turn) {
        end_batch(part);
        part->measures.batches_ended++;
        plan_next_batch(part);
    }
}

double batches_half_width(const BatchMeans *batches)
{
    const Moments *means = &batches->means;
    if (means->count < 2)
        return NAN;
    return student_quantile(0.95, means->count - 1) * moments_sd(means) /
           sqrt((double)means->count);
}

void batches_save(const Partition *part, Buffer *buffer)
{
    const Observers *observers = &part->model->observers;
    if (!observers->batches)
        return;
    buffer_put_u64(buffer, (uint64_t)part->measures.batches_ended);
    buffer_put(buffer, part->measures.batches, batched_count(observers) * sizeof(BatchMeans));
}

void batches_load(Partition *part, Reader *reader)
{
    const Observers *observers = &part->model->observers;
    if (!observers->batches)
        return;
    uint64_t ended = reader_u64(reader);
    reader_get(reader, part->measures.batches, batched_count(observers) * sizeof(BatchMeans));
    reader->failed |= ended > (uint64_t)batch_count(part);
    for (uint32_t i = 0; i < batched_count(observers); i++)
        reader->failed |= part->measures.batches[i].means.count > ended;
    if (reader->failed)
        return;
    part->measures.batches_ended = (int64_t)ended;
    plan_next_batch(part);
}
