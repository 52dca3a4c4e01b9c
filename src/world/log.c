#include "world/log.h"

#include "base/hash.h"

const char *const ROW_KIND_NAMES[ROW_KIND_COUNT] = {
    [ROW_CREATE] = "create",
    [ROW_DROP] = "drop",
    [ROW_STATE] = "state",
    [ROW_FIELD] = "field",
    [ROW_REFERENCE] = "reference",
    [ROW_LIST_PUSH] = "list_push",
    [ROW_LIST_POP_FIRST] = "list_pop_first",
    [ROW_LIST_POP_LAST] = "list_pop_last",
    [ROW_LIST_REMOVE] = "list_remove",
    [ROW_LIST_CLEAR] = "list_clear",
    [ROW_LIST_SET] = "list_set",
    [ROW_LIST_INSERT] = "list_insert",
    [ROW_LINK] = "link",
    [ROW_UNLINK] = "unlink",
    [ROW_LINK_FIELD] = "link_field",
    [ROW_WAKE] = "wake",
    [ROW_EVENT] = "event",
    [ROW_MESSAGE_DELIVERED] = "message_delivered",
    [ROW_MESSAGE_DROPPED] = "message_dropped",
    [ROW_MAILBOX_DROP] = "mailbox_drop",
    [ROW_CASCADE_LOOP] = "cascade_loop",
    [ROW_CASCADE_DEPTH_EXCEEDED] = "cascade_depth_exceeded",
};

uint64_t log_hash(uint64_t hash, const LogBlock *block)
{
    size_t rows = block->count;
    if (rows == 0)
        return hash;
    hash = hash_bytes(hash, block->turn, rows * sizeof *block->turn);
    hash = hash_bytes(hash, block->kind, rows * sizeof *block->kind);
    hash = hash_bytes(hash, block->machine, rows * sizeof *block->machine);
    hash = hash_bytes(hash, block->entity, rows * sizeof *block->entity);
    hash = hash_bytes(hash, block->slot, rows * sizeof *block->slot);
    hash = hash_bytes(hash, block->value, rows * sizeof *block->value);
    return hash_bytes(hash, block->real, rows * sizeof *block->real);
}
