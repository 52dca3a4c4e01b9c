/* Two kinds of small file in an unfinished folder, about tasks that have begun and not ended. No
 * result depends on them, so they are not synced, and a failure to write or read one is ignored. */
#ifndef ORRERY_STORE_ACTIVITY_H
#define ORRERY_STORE_ACTIVITY_H

#include "base/array.h"
#include "store/file_names.h"

/* Seconds that a task has taken. */
typedef struct TaskTime {
    double wall, cpu;
} TaskTime;

/* A task's time is kept from one attempt to the next, for its timeout and for /timings. Reading it
 * returns false, and gives zeros, if there is none. */
void spent_time_write(const char *folder, uint64_t task, TaskTime time);
bool spent_time_read(const char *folder, uint64_t task, TaskTime *time);
void spent_time_remove(const char *folder, uint64_t task);

typedef struct TaskUnderWay {
    uint64_t task;
    int64_t turn, last_turn; /* the turn in progress, and the last that it may reach */
    double seconds;          /* in all its attempts */
} TaskUnderWay;

/* What the ranks of a live job are doing. A zeroed Activity is empty. */
typedef struct Activity {
    uint64_t threads;
    ARRAY(TaskUnderWay) tasks;
} Activity;

/* Each rank says every few seconds what it is doing, for `orrery status`. If it says nothing more
 * for `valid_seconds`, it is taken to be dead. */
void activity_write(const char *folder, uint32_t shard, uint32_t rank, const Activity *activity,
                    double valid_seconds);
void activity_remove(const char *folder, uint32_t shard, uint32_t rank);
/* Adds up what the live ranks have said, with the tasks in ascending order. The caller frees them.
 */
orr_status activity_read(const char *folder, Activity *activity, Error *error);

/* Whether a file in the folder's private folder is of either kind. */
bool is_activity_file(const char *name);

#endif
