#include "store/frame.h"

#include <string.h>

const ColumnSpec LOG_COLUMN_SPECS[FRAME_COLUMNS] = {
    {"turn", CELL_I64, 0},   {"kind", CELL_U8, 0},  {"machine", CELL_U16, 0},
    {"entity", CELL_I64, 0}, {"slot", CELL_U16, 0}, {"value", CELL_I64, 0},
    {"real", CELL_F64, 0}};

static const size_t OFFSETS[FRAME_COLUMNS] = {
    offsetof(LogBlock, turn),   offsetof(LogBlock, kind), offsetof(LogBlock, machine),
    offsetof(LogBlock, entity), offsetof(LogBlock, slot), offsetof(LogBlock, value),
    offsetof(LogBlock, real)};

static size_t width_of(size_t column)
{
    return column_width(&LOG_COLUMN_SPECS[column]);
}

/* Leaves room for the size of the chunk that follows. */
static size_t begin_chunk(Buffer *frame)
{
    buffer_put_u64(frame, 0);
    return frame->size;
}

static void end_chunk(Buffer *frame, size_t start)
{
    uint64_t size = frame->size - start;
    if (!frame->failed)
        memcpy(frame->bytes + start - sizeof size, &size, sizeof size);
}

void frame_encode(Framer *framer, const LogBlock *block, Buffer *frame)
{
    for (size_t column = 0; column < FRAME_COLUMNS; column++) {
        size_t start = begin_chunk(frame);
        const char *items = (const char *)block + OFFSETS[column];
        chunk_encode(framer->deflater, &framer->noise[column], items, width_of(column),
                     block->count, frame);
        end_chunk(frame, start);
    }
}

void frame_deflate(Framer *framer, const Planes *planes, Buffer *frame)
{
    const uint8_t *plane = (const uint8_t *)planes;
    for (size_t column = 0; column < FRAME_COLUMNS; column++) {
        size_t start = begin_chunk(frame);
        chunk_deflate(framer->deflater, &framer->noise[column], plane, width_of(column), frame);
        end_chunk(frame, start);
        plane += width_of(column) * CHUNK_ROWS;
    }
}

const void *frame_next_chunk(Reader *frame, size_t *size)
{
    *size = reader_count(frame, 1);
    return reader_skip(frame, *size);
}

bool frame_inflate(Reader frame, Planes *planes)
{
    uint8_t *plane = (uint8_t *)planes;
    for (size_t column = 0; column < FRAME_COLUMNS; column++) {
        size_t size;
        const void *chunk = frame_next_chunk(&frame, &size);
        if (!chunk || !chunk_inflate(chunk, size, plane, width_of(column) * CHUNK_ROWS))
            return false;
        plane += width_of(column) * CHUNK_ROWS;
    }
    return true;
}

void block_append(LogBlock *block, const LogBlock *more)
{
    for (size_t column = 0; column < FRAME_COLUMNS; column++) {
        size_t width = width_of(column);
        memcpy((char *)block + OFFSETS[column] + block->count * width,
               (const char *)more + OFFSETS[column], more->count * width);
    }
    block->count += more->count;
}

void block_save(const LogBlock *block, Buffer *bytes)
{
    buffer_put_u64(bytes, block->count);
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        buffer_put(bytes, (const char *)block + OFFSETS[column], block->count * width_of(column));
}

void block_load(LogBlock *block, Reader *bytes)
{
    uint64_t count = reader_u64(bytes);
    bytes->failed |= count >= LOG_BLOCK_ROWS;
    block->count = bytes->failed ? 0 : (uint32_t)count;
    for (size_t column = 0; column < FRAME_COLUMNS; column++)
        reader_get(bytes, (char *)block + OFFSETS[column], block->count * width_of(column));
}
