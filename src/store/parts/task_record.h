/* A record is a finished task as a part stores it: its outcome, and where the tail of its log lies.
 * docs/reference/format.md gives the layout. */
#ifndef ORRERY_STORE_PARTS_TASK_RECORD_H
#define ORRERY_STORE_PARTS_TASK_RECORD_H

#include "base/buffer.h"
#include "engine/outcome.h"

typedef struct LogTail {
    uint64_t hash;       /* of the whole log */
    uint32_t skip, rows; /* its place in the encoded block of tails */
} LogTail;

/* A record as read back. It points into the bytes that it came from. */
typedef struct TaskRecord {
    Outcome outcome; /* without warnings or the wheel's slots */
    LogTail tail;
    double cpu_seconds;    /* NaN if the record is from a version 1 part */
    const uint64_t *slots; /* those that are not empty: see task_record_add_slots */
    size_t slot_count;
    /* The caller provides these arrays, as long as the model's lists. `outcome` points to them. */
    Value *results;
    Samples *series;
} TaskRecord;

/* Appends a record, whose size is a multiple of 8 bytes. */
void task_record_save(Buffer *bytes, const Observers *observers, uint32_t partition,
                      const Outcome *outcome, LogTail tail, double cpu_seconds);
/* Reads the next record. The reader must be aligned to 8 bytes, because the record's samples and
 * slots are used where they lie. `timed` says whether the record ends with its CPU time. */
void task_record_load(Reader *bytes, const Observers *observers, uint32_t partition, bool timed,
                      TaskRecord *record);

/* Adds the record's counts of wheel slots to a histogram of METRIC_TIERS x METRIC_SLOTS. */
void task_record_add_slots(const TaskRecord *record, int64_t *histogram);

#endif
