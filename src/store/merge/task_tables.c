#include "store/merge/task_tables.h"

#include <string.h>

#include "job/branch.h"

const ColumnSpec TASK_SLOTS_SPECS[SLOTS_COLUMN_COUNT] = {
    [SLOTS_RUN] = {"run", CELL_I64, 0},
    [SLOTS_PARTITION] = {"partition", CELL_I64, 0},
    [SLOTS_SLOT] = {"slot", CELL_I64, 0},
    [SLOTS_COUNT] = {"count", CELL_I64, 0},
};

orr_status task_tables_open(TaskTables *tables, const Experiment *experiment, TableFile *file,
                            Error *error)
{
    const Observers *observers = &experiment->model->observers;
    tables->experiment = experiment;
    tables->file = file;
    tables->series = ARENA_NEW(&file->arena, TableWriter *, observers->series_count);
    if (!tables->series)
        return error_no_memory(error);
    tables->index =
        TABLE_CREATE(file, "log_index", INT_COLUMN("run"), INT_COLUMN("partition"),
                     INT_COLUMN("start"), INT_COLUMN("rows"), {"hash", CELL_U64, 0},
                     {"state_hash", CELL_U64, 0}, INT_COLUMN("turn"), BOOL_COLUMN("failed"));
    tables->metrics = TABLE_CREATE(file, "metrics", INT_COLUMN("peak_queued"),
                                   INT_COLUMN("processed"), INT_COLUMN("overflowed"));
    tables->timings = TABLE_CREATE(file, "timings", INT_COLUMN("run"), FLOAT_COLUMN("cpu_seconds"));
    if (experiment->metrics)
        tables->task_slots =
            table_create(file, TASK_SLOTS_PATH, TASK_SLOTS_SPECS, SLOTS_COLUMN_COUNT);
    if (observers->ignored)
        tables->ignored = TABLE_CREATE(file, "ignored", INT_COLUMN("messages"));
    if (experiment->branch.is_on)
        tables->branches =
            TABLE_CREATE(file, "branches", INT_COLUMN("first_run"), INT_COLUMN("turn"));
    table_create(file, "series", NULL, 0);
    for (uint32_t i = 0; i < observers->series_count; i++) {
        const char *path = arena_format(&file->arena, "series/%s", observers->series[i].name);
        tables->series[i] =
            TABLE_CREATE(file, path, INT_COLUMN("run"), INT_COLUMN("turn"), FLOAT_COLUMN("value"));
    }
    return h5_writer_check(&file->writer, error);
}

void task_tables_free(TaskTables *tables)
{
    wheel_stats_free(&tables->stats);
}

static void add_samples(TableWriter *table, uint64_t run, const Outcome *outcome,
                        const Samples *samples)
{
    for (size_t k = 0; k < samples->count; k++) {
        TABLE_PUT_INTS(table, (int64_t)run, outcome_sample_turn(outcome, k));
        table_put_float(table, samples->items[k]);
    }
}

static void add_metrics(TaskTables *tables, Task task, const TaskRecord *record)
{
    const Outcome *outcome = &record->outcome;
    RunMetrics *run = &tables->run;
    run->processed += outcome->queue.processed;
    run->overflowed += outcome->queue.overflowed;
    if (outcome->queue.peak_queued > run->peak_queued)
        run->peak_queued = outcome->queue.peak_queued;
    int64_t slots[WHEEL_STATS_SLOTS] = {0};
    task_record_add_slots(record, slots);
    for (int64_t slot = 0; slot < WHEEL_STATS_SLOTS; slot++) {
        tables->slots[slot] += slots[slot];
        if (slots[slot] != 0)
            TABLE_PUT_INTS(tables->task_slots, (int64_t)task.run, task.partition, slot,
                           slots[slot]);
    }
}

orr_status task_tables_add(TaskTables *tables, Task task, const TaskRecord *record, uint64_t rows,
                           Error *error)
{
    const Outcome *outcome = &record->outcome;
    TABLE_PUT_INTS(tables->index, (int64_t)task.run, task.partition, (int64_t)tables->log_rows,
                   (int64_t)rows, (int64_t)record->tail.hash, (int64_t)outcome->state_hash,
                   outcome->turn, outcome->failed);
    tables->log_rows += rows;
    if (tables->ignored)
        table_put_int(tables->ignored, outcome->messages_ignored);
    tables->cpu_seconds += record->cpu_seconds;
    TABLE_PUT_INTS(tables->metrics, outcome->queue.peak_queued, outcome->queue.processed,
                   outcome->queue.overflowed);
    for (uint32_t i = 0; i < tables->experiment->model->observers.series_count; i++)
        add_samples(tables->series[i], task.run, outcome, &outcome->series[i]);
    if (!tables->experiment->metrics)
        return ORR_OK;
    add_metrics(tables, task, record);
    WarpedTask warped = {(int64_t)task.run, task.partition, outcome->time_warp};
    return wheel_stats_add_time_warp(&tables->stats, warped, error);
}

orr_status task_tables_end_run(TaskTables *tables, Run run, const Counters *counters, Error *error)
{
    table_put_int(tables->timings, (int64_t)run.index);
    table_put_float(tables->timings, tables->cpu_seconds);
    tables->cpu_seconds = 0;
    if (tables->branches)
        TABLE_PUT_INTS(tables->branches,
                       (int64_t)experiment_first_branch(tables->experiment, run.index),
                       tables->experiment->branch.at);
    if (!tables->experiment->metrics)
        return ORR_OK;
    tables->run.run = (int64_t)run.index;
    tables->run.seed = (int64_t)run.seed;
    tables->run.delivered = counters->messages_delivered;
    tables->run.mailbox_drops = counters->mailbox_drops;
    TRY(wheel_stats_add(&tables->stats, tables->run, tables->slots, error));
    tables->run = (RunMetrics){0};
    memset(tables->slots, 0, sizeof tables->slots);
    return ORR_OK;
}

static void put_runs(TableFile *file, const WheelStats *stats)
{
    TableWriter *table =
        TABLE_CREATE(file, "metrics/runs", INT_COLUMN("run"), INT_COLUMN("seed"),
                     INT_COLUMN("processed"), INT_COLUMN("peak_queued"), INT_COLUMN("overflowed"),
                     INT_COLUMN("delivered"), INT_COLUMN("mailbox_drops"));
    for (size_t i = 0; i < stats->runs.count; i++) {
        const RunMetrics *run = &stats->runs.items[i];
        TABLE_PUT_INTS(table, run->run, run->seed, run->processed, run->peak_queued,
                       run->overflowed, run->delivered, run->mailbox_drops);
    }
}

static void put_ranking(TableFile *file, const WheelStats *stats)
{
    TableWriter *busiest =
        TABLE_CREATE(file, "metrics/busiest", INT_COLUMN("tier"), INT_COLUMN("slot"),
                     INT_COLUMN("count"), FLOAT_COLUMN("percent"));
    TableWriter *cdf =
        TABLE_CREATE(file, "metrics/cdf", INT_COLUMN("tier"), INT_COLUMN("slot"),
                     INT_COLUMN("count"), FLOAT_COLUMN("prob"), FLOAT_COLUMN("cumulative"));
    RankedSlot ranked[WHEEL_STATS_SLOTS];
    size_t count = wheel_stats_rank(stats, ranked);
    for (size_t i = 0; i < count; i++) {
        const RankedSlot *slot = &ranked[i];
        TABLE_PUT_INTS(cdf, slot->tier, slot->slot, slot->count);
        table_put_float(cdf, slot->prob);
        table_put_float(cdf, slot->cumulative);
        if (i < WHEEL_STATS_TOP) {
            TABLE_PUT_INTS(busiest, slot->tier, slot->slot, slot->count);
            table_put_float(busiest, 100 * slot->prob);
        }
    }
}

static void put_variances(TableFile *file, const WheelStats *stats)
{
    TableWriter *table = TABLE_CREATE(file, "metrics/prob_variance", INT_COLUMN("tier"),
                                      INT_COLUMN("slot"), FLOAT_COLUMN("variance"));
    RankedSlot slots[WHEEL_STATS_SLOTS];
    size_t count = wheel_stats_list(stats, slots);
    for (size_t i = 0; i < count; i++)
        if (slots[i].variance > 0) {
            TABLE_PUT_INTS(table, slots[i].tier, slots[i].slot);
            table_put_float(table, slots[i].variance);
        }
}

static void put_time_warp(TableFile *file, const WheelStats *stats)
{
    if (stats->warped.count == 0)
        return;
    TableWriter *table = TABLE_CREATE(
        file, "metrics/time_warp", INT_COLUMN("run"), INT_COLUMN("partition"),
        INT_COLUMN("executed"), INT_COLUMN("committed"), INT_COLUMN("rollbacks"),
        INT_COLUMN("anti_messages"), INT_COLUMN("gvt_rounds"), INT_COLUMN("cascaded_rollbacks"));
    for (size_t i = 0; i < stats->warped.count; i++) {
        const WarpedTask *task = &stats->warped.items[i];
        const TimeWarpMetrics *metrics = &task->metrics;
        TABLE_PUT_INTS(table, task->run, task->partition, metrics->executed, metrics->committed,
                       metrics->rollbacks, metrics->anti_messages, metrics->gvt_rounds,
                       metrics->cascaded_rollbacks);
    }
}

void task_tables_end(TaskTables *tables)
{
    if (!tables->experiment->metrics)
        return;
    table_file_put_matrix(tables->file, WHEEL_SLOTS_PATH, tables->stats.counts, METRIC_TIERS,
                          METRIC_SLOTS);
    put_runs(tables->file, &tables->stats);
    put_ranking(tables->file, &tables->stats);
    put_variances(tables->file, &tables->stats);
    put_time_warp(tables->file, &tables->stats);
}
