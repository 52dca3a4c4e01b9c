/* A partition's log as it is written: one block of rows, handed on whenever it is full. */
#ifndef ORRERY_WORLD_LOG_H
#define ORRERY_WORLD_LOG_H

#include <stdbool.h>

#include "base/error.h"

typedef enum LogLevel { LOG_NONE, LOG_CHANGES, LOG_FULL } LogLevel;

/* These numbers are stored in files. An entity is given by its id, and none by -1. What a kind
 * does not use is 0. A float goes in `real`, and any other value in `value`. A kind that needs a
 * second number puts it in the spare column, which is the other of those two. */
typedef enum RowKind {
    ROW_CREATE = 0, /* in the state `slot`, its machine's first: all zero, none and unarmed */
    ROW_DROP = 1,
    ROW_STATE = 2,     /* slot: the state entered */
    ROW_FIELD = 3,     /* slot: the field; its new value */
    ROW_REFERENCE = 4, /* slot: the field; value: the entity */
    ROW_LIST_PUSH = 5, /* slot: the field; the element */
    ROW_LIST_POP_FIRST = 6,
    ROW_LIST_POP_LAST = 7,
    ROW_LIST_REMOVE = 8, /* value: the element's index */
    ROW_LIST_CLEAR = 9,
    ROW_WAKE = 10,              /* value: the turn, or TURN_FOREVER */
    ROW_EVENT = 11,             /* slot: the event */
    ROW_MESSAGE_DELIVERED = 12, /* these five: entity: recipient; slot: route; value: sender */
    ROW_MESSAGE_DROPPED = 13,
    ROW_MAILBOX_DROP = 14,
    ROW_CASCADE_LOOP = 15, /* the guards' rows have no sender, and a value of 0 */
    ROW_CASCADE_DEPTH_EXCEEDED = 16,
    /* Format 2 adds the rest. */
    ROW_LIST_SET = 17, /* slot: the field; the element; its position in the spare column */
    ROW_LIST_INSERT = 18,
    ROW_LINK = 19, /* slot: the network; value: the other end. Its fields are all zero. */
    ROW_UNLINK = 20,
    ROW_LINK_FIELD = 21, /* slot: the link field; its value; the other end in the spare column */
    ROW_KIND_COUNT
} RowKind;

extern const char *const ROW_KIND_NAMES[ROW_KIND_COUNT];

/* False for the rows that only say what happened: events and messages. */
static inline bool row_changes_entity(RowKind kind)
{
    return kind < ROW_EVENT || kind > ROW_CASCADE_DEPTH_EXCEEDED;
}

_Static_assert(ROW_MESSAGE_DELIVERED == ROW_EVENT + 1 && ROW_MESSAGE_DROPPED == ROW_EVENT + 2 &&
                   ROW_MAILBOX_DROP == ROW_EVENT + 3,
               "the kinds that only a full log has are consecutive");

/* The lowest level at which rows of this kind are logged. */
static inline LogLevel row_level(int64_t kind)
{
    return kind >= ROW_EVENT && kind <= ROW_MAILBOX_DROP ? LOG_FULL : LOG_CHANGES;
}

/* Part of the format: a log's hash is chained over blocks of this many rows. */
enum { LOG_BLOCK_ROWS = 16384 };

/* With columns a power of two apart, a row's cells would all compete for one set of the cache. */
enum { LOG_COLUMN_ROOM = LOG_BLOCK_ROWS + 72 };

typedef struct LogBlock {
    _Alignas(16) int64_t turn[LOG_COLUMN_ROOM]; /* so that a block is copied in whole vectors */
    int64_t entity[LOG_COLUMN_ROOM];
    int64_t value[LOG_COLUMN_ROOM];
    double real[LOG_COLUMN_ROOM];
    uint16_t machine[LOG_COLUMN_ROOM];
    uint16_t slot[LOG_COLUMN_ROOM];
    uint8_t kind[LOG_COLUMN_ROOM];
    uint32_t count;
} LogBlock;

typedef struct LogRow {
    int64_t turn, entity, value;
    double real;
    uint16_t machine, slot;
    uint8_t kind;
} LogRow;

/* The caller owns the block and the rows left in it: at a checkpoint it saves them, and at the
 * end it writes them. `take` is called with a full block, whose count is then set to 0. If it
 * fails, the run stops at the end of the turn with that status and error. */
typedef struct LogSink {
    LogBlock *block;
    orr_status (*take)(void *context, const LogBlock *block, Error *error);
    void *context;
} LogSink;

/* A sink in use. After its first failure it is given no more blocks. */
typedef struct LogWriter {
    LogSink sink;
    orr_status status;
    Error *error;
} LogWriter;

static inline LogRow log_block_row(const LogBlock *block, uint32_t index)
{
    return (LogRow){.turn = block->turn[index],
                    .entity = block->entity[index],
                    .value = block->value[index],
                    .real = block->real[index],
                    .machine = block->machine[index],
                    .slot = block->slot[index],
                    .kind = block->kind[index]};
}

static inline bool row_has_position(RowKind kind)
{
    return kind == ROW_LIST_SET || kind == ROW_LIST_INSERT;
}

/* The position in a row of such a kind. It is a float because a stored row may hold anything. */
static inline double row_position(const LogRow *row, bool of_floats)
{
    return of_floats ? (double)row->value : row->real;
}

/* Extends a log's hash, which starts at 0, by one block. Only a log's last block may be short; an
 * empty one changes nothing. */
uint64_t log_hash(uint64_t hash, const LogBlock *block);

#endif
