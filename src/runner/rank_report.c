#include "runner/rank_report.h"

void progress_counts_add(ProgressCounts *total, const ProgressCounts *more)
{
    total->finished += more->finished;
    total->failed += more->failed;
    total->warnings += more->warnings;
    total->bytes += more->bytes;
    total->advance += more->advance;
    total->inherited += more->inherited;
    total->effort += more->effort;
    total->parallel_seconds += more->parallel_seconds;
}

static void put_list(Buffer *message, const Buffer *list)
{
    buffer_put_u64(message, list->size);
    buffer_put(message, list->bytes, list->size);
    message->failed |= list->failed;
}

void rank_report_encode(const RankReport *report, Buffer *message)
{
    buffer_put(message, &report->header, sizeof report->header);
    put_list(message, &report->returned);
    put_list(message, &report->task_results);
    put_list(message, &report->notices);
}

static bool get_list(Reader *reader, Buffer *list)
{
    size_t size = reader_count(reader, 1);
    if (size > 0)
        buffer_put(list, reader_skip(reader, size), size);
    return !list->failed;
}

bool rank_report_decode(const Buffer *message, RankReport *report)
{
    Reader reader = {.next = message->bytes, .left = message->size};
    *report = (RankReport){0};
    reader_get(&reader, &report->header, sizeof report->header);
    return get_list(&reader, &report->returned) && get_list(&reader, &report->task_results) &&
           get_list(&reader, &report->notices);
}

void rank_report_free(RankReport *report)
{
    buffer_free(&report->returned);
    buffer_free(&report->task_results);
    buffer_free(&report->notices);
}
