#include "base/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hashes and files are little-endian");

static bool make_room(Buffer *buffer, size_t size)
{
    size_t total = buffer->size + size + 1;
    if (!buffer->failed && total > buffer->capacity)
        buffer->failed = !array_grow(&buffer->bytes, &buffer->capacity, total, 1);
    return !buffer->failed;
}

static void pass_on(Buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer->failed && size > 0)
        buffer->failed = !buffer->sink->write(buffer->sink->context, bytes, size);
}

void buffer_flush(Buffer *buffer)
{
    pass_on(buffer, buffer->bytes, buffer->size);
    buffer->size = 0;
}

void buffer_put(Buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->sink && buffer->size + size >= STREAM_PIECE_BYTES) {
        buffer_flush(buffer);
        if (size >= STREAM_PIECE_BYTES) {
            pass_on(buffer, bytes, size);
            return;
        }
    }
    if (!make_room(buffer, size))
        return;
    if (size > 0)
        memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
}

void buffer_put_u64(Buffer *buffer, uint64_t number)
{
    buffer_put(buffer, &number, sizeof number);
}

void buffer_put_i64(Buffer *buffer, int64_t number)
{
    buffer_put_u64(buffer, (uint64_t)number);
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    buffer_put(buffer, text, (size_t)length);
    free(text);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

const void *reader_skip(Reader *reader, size_t size)
{
    reader->failed |= size > reader->left;
    if (reader->failed)
        return NULL;
    reader->left -= size;
    if (reader->source) {
        const void *bytes = reader->source->next(reader->source->context, size);
        reader->failed = !bytes;
        return bytes;
    }
    reader->next += size;
    return reader->next - size;
}

void reader_get(Reader *reader, void *bytes, size_t size)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        piece = size - done < STREAM_PIECE_BYTES ? size - done : STREAM_PIECE_BYTES;
        const void *stored = reader_skip(reader, piece);
        if (!stored) {
            memset(bytes, 0, size);
            return;
        }
        memcpy((char *)bytes + done, stored, piece);
    }
}

uint64_t reader_u64(Reader *reader)
{
    uint64_t number;
    reader_get(reader, &number, sizeof number);
    return number;
}

int64_t reader_i64(Reader *reader, int64_t least, int64_t most)
{
    int64_t number = (int64_t)reader_u64(reader);
    reader->failed |= number < least || number > most;
    return reader->failed ? least : number;
}

size_t reader_count(Reader *reader, size_t item_size)
{
    assert(item_size > 0);
    uint64_t count = reader_u64(reader);
    reader->failed |= count > reader->left / item_size;
    return reader->failed ? 0 : count;
}
