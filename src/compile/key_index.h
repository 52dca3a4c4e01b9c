/* Numbers distinct keys in the order in which they come, and finds each in constant time. */
#ifndef ORRERY_COMPILE_KEY_INDEX_H
#define ORRERY_COMPILE_KEY_INDEX_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef union Key {
    int64_t number;
    const char *text;
} Key;

/* A zeroed one is empty, and is for numbers. */
typedef struct KeyIndex {
    bool is_text;
    Key *keys;
    size_t count, capacity;
    uint32_t *slots; /* 2 * capacity of them, each one more than a key's number, or 0 */
} KeyIndex;

/* Makes room for `total` keys, which saves growing. False when memory runs out. */
bool key_index_reserve(KeyIndex *index, size_t total, Arena *arena);

/* Returns the key's number, or -1. */
int64_t key_index_find(const KeyIndex *index, Key key);

/* The key must be new, and its text must outlive the index. False when memory runs out. */
bool key_index_add(KeyIndex *index, Key key, Arena *arena);

#endif
