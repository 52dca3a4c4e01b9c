#include "compile/key_index.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"

/* Returns the slot that holds the key, or else the free one where it belongs. */
static uint32_t *find_slot(const KeyIndex *index, Key key)
{
    size_t mask = 2 * index->capacity - 1;
    size_t at = index->is_text ? hash_text(0, key.text) : hash_u64(0, (uint64_t)key.number);
    for (;; at++) {
        uint32_t *slot = &index->slots[at & mask];
        if (*slot == 0)
            return slot;
        Key held = index->keys[*slot - 1];
        if (index->is_text ? strcmp(held.text, key.text) == 0 : held.number == key.number)
            return slot;
    }
}

bool key_index_reserve(KeyIndex *index, size_t total, Arena *arena)
{
    if (total <= index->capacity)
        return true;
    KeyIndex grown = {index->is_text, .count = index->count, .capacity = 16};
    while (grown.capacity < total)
        grown.capacity *= 2;
    grown.keys = ARENA_NEW(arena, Key, grown.capacity);
    grown.slots = ARENA_NEW(arena, uint32_t, 2 * grown.capacity);
    if (!grown.keys || !grown.slots)
        return false;
    for (size_t i = 0; i < index->count; i++) {
        grown.keys[i] = index->keys[i];
        *find_slot(&grown, grown.keys[i]) = (uint32_t)i + 1;
    }
    *index = grown;
    return true;
}

int64_t key_index_find(const KeyIndex *index, Key key)
{
    return index->count == 0 ? -1 : (int64_t)*find_slot(index, key) - 1;
}

bool key_index_add(KeyIndex *index, Key key, Arena *arena)
{
    if (!key_index_reserve(index, index->count + 1, arena))
        return false;
    uint32_t *slot = find_slot(index, key);
    assert(*slot == 0 && index->count < UINT32_MAX);
    index->keys[index->count++] = key;
    *slot = (uint32_t)index->count;
    return true;
}
