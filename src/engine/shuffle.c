#include "engine/shuffle.h"

#include <stdbool.h>

#include "base/compiler.h"
#include "numeric/stream.h"

/* So many rows fit a core's own caches. Beyond them, a batch of places is drawn and fetched before
 * any is swapped. */
enum { CACHED_ROWS = 1 << 17, SHUFFLE_BATCH = 64 };

ALWAYS_INLINE void swap_row(uint32_t *rows, uint32_t at, uint32_t *other, bool is_listed)
{
    uint32_t row = is_listed ? rows[at] : at;
    rows[at] = *other;
    *other = row;
}

/* A place from 0 to `last`. If gcc saw that `last` counts up, it would keep a second counter of 128
 * bits for stream_below's product. */
ALWAYS_INLINE uint64_t draw_place(Stream *stream, uint32_t last)
{
    uint64_t count = (uint64_t)last + 1;
    OPAQUE(count);
    return stream_below(stream, count);
}

/* Fisher and Yates's shuffle, from the front. Unless `is_listed`, the rows are 0, 1, 2, ... and
 * have not been written down. */
ALWAYS_INLINE void shuffle(uint64_t key, int64_t turn, uint32_t *rows, uint32_t count,
                           bool is_listed)
{
    Stream stream = stream_for(key, (uint64_t)turn);
    uint32_t at = 1;
    for (uint32_t end = count < CACHED_ROWS ? count : CACHED_ROWS; at < end; at++)
        swap_row(rows, at, rows + draw_place(&stream, at), is_listed);
    for (; at < count; at += SHUFFLE_BATCH) {
        uint32_t *others[SHUFFLE_BATCH];
        uint32_t batch = count - at < SHUFFLE_BATCH ? count - at : SHUFFLE_BATCH;
        for (uint32_t i = 0; i < batch; i++) {
            others[i] = rows + draw_place(&stream, at + i);
            __builtin_prefetch(others[i], 1);
        }
        for (uint32_t i = 0; i < batch; i++)
            swap_row(rows, at + i, others[i], is_listed);
    }
}

void shuffle_rows(uint64_t key, int64_t turn, uint32_t *rows, size_t count)
{
    shuffle(key, turn, rows, (uint32_t)count, true);
}

void shuffle_all_rows(uint64_t key, int64_t turn, uint32_t *rows, size_t count)
{
    rows[0] = 0;
    shuffle(key, turn, rows, (uint32_t)count, false);
}
