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

void buffer_put(Buffer *buffer, const void *bytes, size_t size)
{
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
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

void reader_get(Reader *reader, void *bytes, size_t size)
{
    if (size == 0)
        return;
    const void *stored = reader_skip(reader, size);
    if (stored)
        memcpy(bytes, stored, size);
    else
        memset(bytes, 0, size);
}

uint64_t reader_u64(Reader *reader)
{
    uint64_t number;
    reader_get(reader, &number, sizeof number);
    return number;
}

size_t reader_count(Reader *reader, size_t item_size)
{
    assert(item_size > 0);
    uint64_t count = reader_u64(reader);
    reader->failed |= count > reader->left / item_size;
    return reader->failed ? 0 : count;
}
