#include "store/merge/wheel_stats.h"

#include <inttypes.h>

#include "store/csv_text.h"

orr_status wheel_stats_add(WheelStats *stats, RunMetrics run, const int64_t *slots, Error *error)
{
    if (!array_push(&stats->runs, run))
        return error_no_memory(error);
    int64_t total = 0;
    for (size_t i = 0; i < WHEEL_STATS_SLOTS; i++)
        total += slots[i];
    stats->total += total;
    /* Welford's method: a share that never varies leaves exactly 0. */
    for (size_t i = 0; i < WHEEL_STATS_SLOTS; i++) {
        stats->counts[i] += slots[i];
        if (stats->counts[i] == 0)
            continue;
        double share = total > 0 ? (double)slots[i] / (double)total : 0;
        double deviation = share - stats->share_mean[i];
        stats->share_mean[i] += deviation / (double)stats->runs.count;
        stats->share_squares[i] += deviation * (share - stats->share_mean[i]);
    }
    return ORR_OK;
}

orr_status wheel_stats_add_time_warp(WheelStats *stats, WarpedTask task, Error *error)
{
    bool added = !time_warp_has_run(&task.metrics) || array_push(&stats->warped, task);
    return added ? ORR_OK : error_no_memory(error);
}

void wheel_stats_free(WheelStats *stats)
{
    array_free(&stats->runs);
    array_free(&stats->warped);
}

size_t wheel_stats_list(const WheelStats *stats, RankedSlot slots[static WHEEL_STATS_SLOTS])
{
    size_t count = 0;
    for (int64_t i = 0; i < WHEEL_STATS_SLOTS; i++)
        if (stats->counts[i] > 0)
            slots[count++] =
                (RankedSlot){.tier = i / METRIC_SLOTS,
                             .slot = i % METRIC_SLOTS,
                             .count = stats->counts[i],
                             .prob = (double)stats->counts[i] / (double)stats->total,
                             .variance = stats->share_squares[i] / (double)stats->runs.count};
    return count;
}

static int compare_busier(const void *a, const void *b)
{
    const RankedSlot *left = a, *right = b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return (int)((left->tier - right->tier) * METRIC_SLOTS + left->slot - right->slot);
}

size_t wheel_stats_rank(const WheelStats *stats, RankedSlot ranked[static WHEEL_STATS_SLOTS])
{
    size_t count = wheel_stats_list(stats, ranked);
    qsort(ranked, count, sizeof *ranked, compare_busier);
    int64_t so_far = 0;
    for (size_t i = 0; i < count; i++) {
        so_far += ranked[i].count;
        ranked[i].cumulative = (double)so_far / (double)stats->total;
    }
    return count;
}

/* The JSON is printed, not built as a tree, because `runs` may have millions of members. It holds
 * only numbers, one object a line. */
static const char *separator(size_t index)
{
    return index > 0 ? ",\n    " : "\n    ";
}

static orr_status put_runs(const WheelStats *stats, TextFile *file, Error *error)
{
    int64_t overflowed = 0;
    buffer_format(&file->text, "  \"runs\": [");
    for (size_t i = 0; i < stats->runs.count; i++) {
        const RunMetrics *run = &stats->runs.items[i];
        buffer_format(&file->text,
                      "%s{\"run\": %" PRId64 ", \"seed\": %" PRId64 ", \"processed\": %" PRId64
                      ", \"peak_queued\": %" PRId64 ", \"overflowed\": %" PRId64
                      ", \"delivered\": %" PRId64 ", \"mailbox_drops\": %" PRId64 "}",
                      separator(i), run->run, run->seed, run->processed, run->peak_queued,
                      run->overflowed, run->delivered, run->mailbox_drops);
        overflowed += run->overflowed;
        TRY(text_file_drain(file, error));
    }
    buffer_format(&file->text, "\n  ],\n  \"overflowed\": %" PRId64 ",\n", overflowed);
    return ORR_OK;
}

static orr_status put_time_warp(const WheelStats *stats, TextFile *file, Error *error)
{
    if (stats->warped.count == 0)
        return ORR_OK;
    buffer_format(&file->text, "  \"time_warp\": [");
    for (size_t i = 0; i < stats->warped.count; i++) {
        const WarpedTask *task = &stats->warped.items[i];
        const TimeWarpMetrics *metrics = &task->metrics;
        buffer_format(&file->text,
                      "%s{\"run\": %" PRId64 ", \"partition\": %" PRId64 ", \"executed\": %" PRId64
                      ", \"committed\": %" PRId64 ", \"rollbacks\": %" PRId64
                      ", \"anti_messages\": %" PRId64 ", \"gvt_rounds\": %" PRId64
                      ", \"cascaded_rollbacks\": %" PRId64 "}",
                      separator(i), task->run, task->partition, metrics->executed,
                      metrics->committed, metrics->rollbacks, metrics->anti_messages,
                      metrics->gvt_rounds, metrics->cascaded_rollbacks);
        TRY(text_file_drain(file, error));
    }
    buffer_format(&file->text, "\n  ],\n");
    return ORR_OK;
}

static void put_aggregate(const WheelStats *stats, Buffer *text)
{
    buffer_format(text, "  \"aggregate\": [");
    for (size_t tier = 0; tier < METRIC_TIERS; tier++) {
        buffer_format(text, "%s[", separator(tier));
        for (size_t slot = 0; slot < METRIC_SLOTS; slot++)
            buffer_format(text, "%" PRId64 "%s", stats->counts[tier * METRIC_SLOTS + slot],
                          slot + 1 < METRIC_SLOTS ? ", " : "]");
    }
    buffer_format(text, "\n  ],\n");
}

static void begin_slot(Buffer *text, size_t index, const RankedSlot *slot)
{
    buffer_format(text, "%s{\"tier\": %" PRId64 ", \"slot\": %" PRId64, separator(index),
                  slot->tier, slot->slot);
}

static void put_share(Buffer *text, const char *key, double number, const char *after)
{
    buffer_format(text, ", \"%s\": ", key);
    csv_put_float(text, number);
    buffer_format(text, "%s", after);
}

static void put_ranking(const WheelStats *stats, size_t top, Buffer *text)
{
    RankedSlot ranked[WHEEL_STATS_SLOTS];
    size_t count = wheel_stats_rank(stats, ranked);
    buffer_format(text, "  \"busiest\": [");
    for (size_t i = 0; i < count && i < top; i++) {
        begin_slot(text, i, &ranked[i]);
        buffer_format(text, ", \"count\": %" PRId64, ranked[i].count);
        put_share(text, "percent", 100 * ranked[i].prob, "}");
    }
    buffer_format(text, "\n  ],\n  \"cdf\": [");
    for (size_t i = 0; i < count; i++) {
        begin_slot(text, i, &ranked[i]);
        buffer_format(text, ", \"count\": %" PRId64, ranked[i].count);
        put_share(text, "prob", ranked[i].prob, "");
        put_share(text, "cumulative", ranked[i].cumulative, "}");
    }
    buffer_format(text, "\n  ],\n");
}

static void put_variances(const WheelStats *stats, Buffer *text)
{
    RankedSlot slots[WHEEL_STATS_SLOTS];
    size_t count = wheel_stats_list(stats, slots), written = 0;
    buffer_format(text, "  \"prob_variance\": [");
    for (size_t i = 0; i < count; i++)
        if (slots[i].variance > 0) {
            begin_slot(text, written++, &slots[i]);
            put_share(text, "variance", slots[i].variance, "}");
        }
    buffer_format(text, "\n  ]\n");
}

static orr_status commit(TextFile *file, Error *error)
{
    TRY(text_file_flush(file, error));
    return sealed_commit(&file->sealed, error);
}

static orr_status write_json(const WheelStats *stats, size_t top, TextFile *file, Error *error)
{
    buffer_format(&file->text, "{\n");
    TRY(put_runs(stats, file, error));
    TRY(put_time_warp(stats, file, error));
    put_aggregate(stats, &file->text);
    put_ranking(stats, top, &file->text);
    put_variances(stats, &file->text);
    buffer_format(&file->text, "}\n");
    return commit(file, error);
}

orr_status wheel_stats_save_json(const WheelStats *stats, size_t top, SealedOpener *open_file,
                                 const char *path, Error *error)
{
    TextFile file = {0};
    orr_status status = open_file(&file.sealed, path, error);
    if (status == ORR_OK)
        status = write_json(stats, top, &file, error);
    text_file_free(&file);
    return status;
}

static orr_status write_csv(const WheelStats *stats, TextFile *file, Error *error)
{
    RankedSlot slots[WHEEL_STATS_SLOTS];
    size_t count = wheel_stats_list(stats, slots);
    Buffer *text = &file->text;
    buffer_format(text, "tier,slot,count,prob\n");
    for (size_t i = 0; i < count; i++) {
        buffer_format(text, "%" PRId64 ",%" PRId64 ",%" PRId64 ",", slots[i].tier, slots[i].slot,
                      slots[i].count);
        csv_put_float(text, slots[i].prob);
        buffer_put(text, "\n", 1);
    }
    return commit(file, error);
}

orr_status wheel_stats_save_csv(const WheelStats *stats, SealedOpener *open_file, const char *path,
                                Error *error)
{
    TextFile file = {0};
    orr_status status = open_file(&file.sealed, path, error);
    if (status == ORR_OK)
        status = write_csv(stats, &file, error);
    text_file_free(&file);
    return status;
}
