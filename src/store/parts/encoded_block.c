#include "store/parts/encoded_block.h"

#include <assert.h>
#include <string.h>

const ColumnSpec LOG_COLUMN_SPECS[LOG_COLUMN_COUNT] = {
    {"turn", CELL_I64, 0},   {"kind", CELL_U8, 0},  {"machine", CELL_U16, 0},
    {"entity", CELL_I64, 0}, {"slot", CELL_U16, 0}, {"value", CELL_I64, 0},
    {"real", CELL_F64, 0}};

static const size_t OFFSETS[LOG_COLUMN_COUNT] = {
    offsetof(LogBlock, turn),   offsetof(LogBlock, kind), offsetof(LogBlock, machine),
    offsetof(LogBlock, entity), offsetof(LogBlock, slot), offsetof(LogBlock, value),
    offsetof(LogBlock, real)};

#define CELL_SIZE(column) sizeof(((LogBlock *)0)->column[0])
_Static_assert(LOG_PLANE_COUNT == CELL_SIZE(turn) + CELL_SIZE(kind) + CELL_SIZE(machine) +
                                      CELL_SIZE(entity) + CELL_SIZE(slot) + CELL_SIZE(value) +
                                      CELL_SIZE(real),
               "each byte of a row has a plane");

static size_t width_of(size_t column)
{
    return column_width(&LOG_COLUMN_SPECS[column]);
}

/* Leaves room for the size of the chunk that follows. */
static size_t begin_chunk(Buffer *encoded)
{
    buffer_put_u64(encoded, 0);
    return encoded->size;
}

static void end_chunk(Buffer *encoded, size_t start)
{
    uint64_t size = encoded->size - start;
    if (!encoded->failed)
        memcpy(encoded->bytes + start - sizeof size, &size, sizeof size);
}

void encoded_block_add_chunk(Deflater *deflater, PlaneHistory *history, const void *items,
                             size_t width, size_t rows, Buffer *encoded)
{
    size_t start = begin_chunk(encoded);
    chunk_encode(deflater, history, items, width, rows, encoded);
    end_chunk(encoded, start);
}

size_t encoded_block_from_rows(BlockEncoder *block_encoder, const LogBlock *block, uint64_t task,
                               Buffer *encoded)
{
    size_t surplus = 0;
    for (size_t column = 0; column < LOG_COLUMN_COUNT; column++) {
        PlaneHistory *history = &block_encoder->history[column];
        history->is_provisional = !task_has_final_blocks(task);
        history->surplus = 0;
        encoded_block_add_chunk(block_encoder->deflater, history,
                                (const char *)block + OFFSETS[column], width_of(column),
                                block->count, encoded);
        surplus += history->surplus;
    }
    return surplus;
}

void encoded_block_from_planes(BlockEncoder *block_encoder, const Planes *planes, Buffer *encoded)
{
    const uint8_t *plane = (const uint8_t *)planes;
    for (size_t column = 0; column < LOG_COLUMN_COUNT; column++) {
        size_t start = begin_chunk(encoded);
        assert(!block_encoder->history[column].is_provisional);
        chunk_deflate(block_encoder->deflater, &block_encoder->history[column], plane,
                      planes->used[column], width_of(column), encoded);
        end_chunk(encoded, start);
        plane += width_of(column) * CHUNK_ROWS;
    }
}

const void *encoded_block_next_chunk(Reader *encoded, size_t *size)
{
    *size = reader_count(encoded, 1);
    return reader_skip(encoded, *size);
}

bool encoded_block_inflate(Reader encoded, Planes *planes)
{
    uint8_t *plane = (uint8_t *)planes;
    for (size_t column = 0; column < LOG_COLUMN_COUNT; column++) {
        size_t size, unwritten, width = width_of(column);
        const void *chunk = encoded_block_next_chunk(&encoded, &size);
        if (!chunk || !chunk_inflate_sparsely(chunk, size, plane, width * CHUNK_ROWS, &unwritten))
            return false;
        planes->used[column] = width - unwritten;
        plane += width * CHUNK_ROWS;
    }
    return true;
}

void planes_clear(Planes *planes)
{
    memset(planes->used, 0, sizeof planes->used);
}

/* Writes out the zeros of a column, whose planes start at `first`, until `count` are in use. */
static void use_planes(Planes *planes, size_t column, size_t first, size_t count)
{
    for (size_t *used = &planes->used[column]; *used < count; ++*used)
        memset(planes->bytes[first + *used], 0, CHUNK_ROWS);
}

void planes_copy_rows(Planes *to, size_t to_row, const Planes *from, size_t from_row, size_t rows)
{
    assert(to_row + rows <= CHUNK_ROWS && from_row + rows <= CHUNK_ROWS);
    for (size_t column = 0, first = 0; column < LOG_COLUMN_COUNT; first += width_of(column++)) {
        use_planes(to, column, first, from->used[column]);
        for (size_t plane = first; plane < first + from->used[column]; plane++)
            memcpy(&to->bytes[plane][to_row], &from->bytes[plane][from_row], rows);
    }
}

void planes_pad(Planes *planes, size_t rows)
{
    assert(rows > 0 && rows <= CHUNK_ROWS);
    for (size_t column = 0, first = 0; column < LOG_COLUMN_COUNT; first += width_of(column++))
        for (size_t plane = first; plane < first + planes->used[column]; plane++)
            memset(planes->bytes[plane] + rows, planes->bytes[plane][rows - 1], CHUNK_ROWS - rows);
}

void log_block_from_planes(LogBlock *block, Planes *planes)
{
    for (size_t column = 0, first = 0; column < LOG_COLUMN_COUNT; first += width_of(column++)) {
        use_planes(planes, column, first, width_of(column));
        chunk_unshuffle((const uint8_t *)planes + first * CHUNK_ROWS, CHUNK_ROWS, width_of(column),
                        CHUNK_ROWS, (char *)block + OFFSETS[column]);
    }
    block->count = LOG_BLOCK_ROWS;
}

void log_block_append(LogBlock *block, const LogBlock *more)
{
    assert(block->count + more->count <= LOG_BLOCK_ROWS);
    for (size_t column = 0; column < LOG_COLUMN_COUNT; column++) {
        size_t width = width_of(column);
        memcpy((char *)block + OFFSETS[column] + block->count * width,
               (const char *)more + OFFSETS[column], more->count * width);
    }
    block->count += more->count;
}

void log_block_save(const LogBlock *block, Buffer *bytes)
{
    buffer_put_u64(bytes, block->count);
    for (size_t column = 0; column < LOG_COLUMN_COUNT; column++)
        buffer_put(bytes, (const char *)block + OFFSETS[column], block->count * width_of(column));
}

void log_block_load(LogBlock *block, Reader *bytes)
{
    uint64_t count = reader_u64(bytes);
    bytes->failed |= count >= LOG_BLOCK_ROWS;
    block->count = bytes->failed ? 0 : (uint32_t)count;
    for (size_t column = 0; column < LOG_COLUMN_COUNT; column++)
        reader_get(bytes, (char *)block + OFFSETS[column], block->count * width_of(column));
}
