/* Bytes written in sequence and read back. A Buffer or a Reader remembers a failure, so callers
 * check once, at the end. Numbers are stored as they lie in memory: Orrery runs on little-endian
 * machines only. */
#ifndef ORRERY_BASE_BUFFER_H
#define ORRERY_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

/* A Buffer or a Reader that streams holds about this many bytes at a time. */
enum { STREAM_PIECE_BYTES = 1 << 18 };

/* Takes a streaming Buffer's bytes, in order. `write` returns false if it fails. */
typedef struct ByteSink {
    bool (*write)(void *context, const void *bytes, size_t size);
    void *context;
} ByteSink;

/* Gives a streaming Reader its bytes. `next` returns the next `size` of them, which last until its
 * next call, or NULL if it fails. */
typedef struct ByteSource {
    const void *(*next)(void *context, size_t size);
    void *context;
} ByteSource;

/* A zeroed Buffer is empty. Once written to, `bytes` has a NUL after its `size` bytes. A Buffer
 * with a sink passes its bytes on as it fills, so whoever writes to it must not look back at them.
 */
typedef struct Buffer {
    char *bytes;
    size_t size, capacity;
    bool failed;          /* memory ran out, or the sink failed */
    const ByteSink *sink; /* or NULL */
} Buffer;

void buffer_put(Buffer *buffer, const void *bytes, size_t size);
void buffer_put_u64(Buffer *buffer, uint64_t number);
void buffer_put_i64(Buffer *buffer, int64_t number);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Passes on what a Buffer with a sink still holds. */
void buffer_flush(Buffer *buffer);
void buffer_free(Buffer *buffer);

typedef struct Reader {
    const char *next;
    size_t left;
    bool failed;              /* a read went past the end, or the caller refused what it read */
    const ByteSource *source; /* if not NULL, it supplies the `left` bytes, and `next` is unused */
} Reader;

/* Returns the next `size` bytes in place, perhaps unaligned; or NULL after a failure. Those from a
 * source last only until the next read. */
const void *reader_skip(Reader *reader, size_t size);
/* These give zeros after a failure. */
void reader_get(Reader *reader, void *bytes, size_t size);
uint64_t reader_u64(Reader *reader);
/* Fails unless the number is from `least` to `most`. After a failure it gives `least`. */
int64_t reader_i64(Reader *reader, int64_t least, int64_t most);
/* Reads a count of items that follow, and fails if the remaining bytes cannot hold so many. The
 * result is therefore safe to allocate by. */
size_t reader_count(Reader *reader, size_t item_size);

#endif
