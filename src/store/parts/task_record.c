#include "store/parts/task_record.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* A slot is stored as count * SLOT_COUNT + its number. */
enum { SLOT_COUNT = METRIC_TIERS * METRIC_SLOTS, WORD = sizeof(uint64_t) };

/* The start of a record. After it come the failure's text or else the partition's results, then its
 * series, its ignored messages if the model has `ignores`, its wheel slots, Time Warp's
 * metrics if it ran, and its CPU time. */
typedef struct RecordHead {
    int64_t turn, every;
    Counters counters;
    int64_t peak_queued, processed, overflowed;
    uint64_t state_hash;
    LogTail tail;
    uint32_t failure_words; /* 0 if it succeeded; its text has at least one NUL after it */
    uint16_t slot_count;
    uint16_t has_time_warp;
} RecordHead;

_Static_assert(sizeof(RecordHead) == 112 && sizeof(TimeWarpMetrics) == 48, "they are stored");

static void save_observations(Buffer *bytes, const Observers *observers, uint32_t partition,
                              const Outcome *outcome)
{
    for (uint32_t i = 0; i < observers->result_count && !outcome->failed; i++)
        if (observers->results[i].partition == partition)
            buffer_put(bytes, &outcome->results[i], WORD);
    for (uint32_t i = 0; i < observers->series_count; i++) {
        if (observers->series[i].partition != partition)
            continue;
        Samples samples = outcome->series ? outcome->series[i] : (Samples){0};
        buffer_put_u64(bytes, samples.count);
        buffer_put(bytes, samples.items, samples.count * WORD);
    }
    if (observers->ignored)
        buffer_put_u64(bytes, (uint64_t)outcome->messages_ignored);
}

void task_record_save(Buffer *bytes, const Observers *observers, uint32_t partition,
                      const Outcome *outcome, LogTail tail, double cpu_seconds)
{
    const QueueMetrics *queue = &outcome->queue;
    uint64_t slots[SLOT_COUNT];
    size_t length = outcome->failed ? strlen(outcome->failure) : 0;
    RecordHead head = {.turn = outcome->turn,
                       .every = outcome->every,
                       .counters = outcome->counters,
                       .peak_queued = queue->peak_queued,
                       .processed = queue->processed,
                       .overflowed = queue->overflowed,
                       .state_hash = outcome->state_hash,
                       .tail = tail,
                       .failure_words = outcome->failed ? (uint32_t)(length / WORD + 1) : 0,
                       .has_time_warp = queue->slots && time_warp_has_run(&outcome->time_warp)};
    for (uint64_t slot = 0; queue->slots && slot < SLOT_COUNT; slot++)
        if (queue->slots[slot] != 0)
            slots[head.slot_count++] = (uint64_t)queue->slots[slot] * SLOT_COUNT + slot;
    buffer_put(bytes, &head, sizeof head);
    if (outcome->failed) {
        buffer_put(bytes, outcome->failure, length);
        buffer_put(bytes, &(uint64_t){0}, WORD - length % WORD);
    }
    save_observations(bytes, observers, partition, outcome);
    buffer_put(bytes, slots, (size_t)head.slot_count * WORD);
    if (head.has_time_warp)
        buffer_put(bytes, &outcome->time_warp, sizeof outcome->time_warp);
    buffer_put(bytes, &cpu_seconds, sizeof cpu_seconds);
    assert(bytes->failed || bytes->size % WORD == 0);
}

static void load_observations(Reader *bytes, const Observers *observers, uint32_t partition,
                              TaskRecord *record)
{
    for (uint32_t i = 0; i < observers->result_count && !record->outcome.failed; i++)
        if (observers->results[i].partition == partition)
            reader_get(bytes, &record->results[i], WORD);
    for (uint32_t i = 0; i < observers->series_count; i++) {
        size_t count = observers->series[i].partition == partition ? reader_count(bytes, WORD) : 0;
        record->series[i] =
            (Samples){.items = (double *)reader_skip(bytes, count * WORD), .count = count};
    }
    if (observers->ignored)
        record->outcome.messages_ignored = (int64_t)reader_u64(bytes);
}

void task_record_load(Reader *bytes, const Observers *observers, uint32_t partition, bool timed,
                      TaskRecord *record)
{
    assert((uintptr_t)bytes->next % WORD == 0);
    RecordHead head;
    reader_get(bytes, &head, sizeof head);
    size_t failure_size = (size_t)head.failure_words * WORD;
    const char *failure = reader_skip(bytes, failure_size);
    if (failure && failure_size > 0)
        bytes->failed |= failure[failure_size - 1] != '\0';
    record->outcome = (Outcome){.failed = failure_size > 0,
                                .failure = failure_size > 0 ? failure : NULL,
                                .turn = head.turn,
                                .counters = head.counters,
                                .state_hash = head.state_hash,
                                .results = record->results,
                                .series = record->series,
                                .every = head.every,
                                .queue = {head.peak_queued, head.processed, head.overflowed, NULL}};
    record->tail = head.tail;
    load_observations(bytes, observers, partition, record);
    record->slot_count = head.slot_count;
    record->slots = reader_skip(bytes, record->slot_count * WORD);
    if (head.has_time_warp)
        reader_get(bytes, &record->outcome.time_warp, sizeof record->outcome.time_warp);
    record->cpu_seconds = NAN;
    if (timed)
        reader_get(bytes, &record->cpu_seconds, sizeof record->cpu_seconds);
}

void task_record_add_slots(const TaskRecord *record, int64_t *histogram)
{
    for (size_t i = 0; i < record->slot_count; i++)
        histogram[record->slots[i] % SLOT_COUNT] += (int64_t)(record->slots[i] / SLOT_COUNT);
}
