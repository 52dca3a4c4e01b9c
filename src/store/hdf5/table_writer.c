#include "store/hdf5/table_writer.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"
#include "base/value.h"

/* A column this small is stored as it is: a chunk's index alone would take more room. */
enum { CONTIGUOUS_BYTES = 4096 };

typedef struct ColumnWriter {
    ColumnSpec spec;
    size_t width;
    Buffer cells;  /* of the chunk being filled */
    hid_t dataset; /* once it has a chunk */
    uint64_t rows; /* in the dataset */
    uint64_t checksum;
    bool is_precompressed; /* its values are never seen here, so it gets no checksum */
} ColumnWriter;

struct TableWriter {
    TableFile *file;
    TableWriter *previous;
    hid_t group;
    ColumnWriter *columns;
    size_t column_count, next;
};

orr_status table_file_open(TableFile *file, const char *path, Error *error)
{
    file->deflater = deflater_new();
    return file->deflater ? h5_writer_open(&file->writer, path, error) : error_no_memory(error);
}

static void column_set_rows(H5Writer *writer, hid_t group, ColumnWriter *column, uint64_t rows)
{
    if (column->dataset <= 0)
        column->dataset = h5_writer_chunked(writer, group, &column->spec);
    if (writer->status == ORR_OK && rows != column->rows)
        h5_writer_note(writer, H5Dset_extent(column->dataset, &(hsize_t){rows}) >= 0);
    column->rows = rows;
}

static void column_put_chunk(H5Writer *writer, const ColumnWriter *column, hsize_t first_row,
                             const void *chunk, size_t size)
{
    assert(first_row % CHUNK_ROWS == 0 && first_row < column->rows);
    if (writer->status == ORR_OK)
        h5_writer_note(
            writer, H5Dwrite_chunk(column->dataset, H5P_DEFAULT, 0, &first_row, size, chunk) >= 0);
}

static void column_append(TableFile *file, hid_t group, ColumnWriter *column, const void *items,
                          size_t rows)
{
    assert(column->rows % CHUNK_ROWS == 0); /* Only a column's last chunk is short. */
    uint64_t first_row = column->rows;
    column->checksum = hash_bytes(column->checksum, items, rows * column->width);
    file->chunk.size = 0;
    chunk_encode(file->deflater, NULL, items, column->width, rows, &file->chunk);
    h5_writer_note_memory(&file->writer, !file->chunk.failed);
    column_set_rows(&file->writer, group, column, first_row + rows);
    column_put_chunk(&file->writer, column, first_row, file->chunk.bytes, file->chunk.size);
}

static void put_checksum(TableFile *file, hid_t group, const char *name, uint64_t checksum)
{
    h5_writer_attribute(&file->writer, group, name, &(ColumnSpec){CHECKSUM_NAME, CELL_U64, 0},
                        &checksum);
}

/* Writes a column's last rows, which may be all of them. */
static void column_end(TableFile *file, hid_t group, ColumnWriter *column, const char *items,
                       size_t rows)
{
    if (column->is_precompressed)
        return;
    if (column->dataset <= 0 && (rows == 1 || rows * column->width <= CONTIGUOUS_BYTES)) {
        h5_writer_array(&file->writer, group, &column->spec, 1, &(hsize_t){rows}, items);
        column->checksum = hash_bytes(0, items, rows * column->width);
    } else {
        for (size_t row = 0; row < rows && file->writer.status == ORR_OK; row += CHUNK_ROWS)
            column_append(file, group, column, items + row * column->width,
                          rows - row < CHUNK_ROWS ? rows - row : CHUNK_ROWS);
    }
    put_checksum(file, group, column->spec.name, column->checksum);
}

static void release_tables(TableFile *file)
{
    for (TableWriter *table = file->tables; table; table = table->previous) {
        for (size_t i = 0; i < table->column_count; i++) {
            h5_writer_note(&file->writer, h5_close(&table->columns[i].dataset));
            buffer_free(&table->columns[i].cells);
        }
        h5_writer_note(&file->writer, h5_close(&table->group));
    }
    file->tables = NULL;
}

orr_status table_file_close(TableFile *file, Error *error)
{
    for (TableWriter *table = file->tables; table; table = table->previous)
        for (size_t i = 0; i < table->column_count && file->writer.status == ORR_OK; i++) {
            ColumnWriter *column = &table->columns[i];
            assert(table->next == 0); /* No row is half filled. */
            column_end(file, table->group, column, column->cells.bytes,
                       column->cells.size / column->width);
        }
    release_tables(file);
    return h5_writer_close(&file->writer, error);
}

void table_file_free(TableFile *file)
{
    release_tables(file);
    h5_writer_discard(&file->writer);
    deflater_free(file->deflater);
    buffer_free(&file->chunk);
    arena_free(&file->arena);
}

TableWriter *table_create(TableFile *file, const char *path, const ColumnSpec *specs, size_t count)
{
    TableWriter *table = ARENA_NEW(&file->arena, TableWriter, 1);
    ColumnWriter *columns = ARENA_NEW(&file->arena, ColumnWriter, count);
    h5_writer_note_memory(&file->writer, table && columns && path);
    if (!table || !columns || !path)
        return NULL;
    for (size_t i = 0; i < count; i++)
        columns[i] = (ColumnWriter){.spec = specs[i], .width = column_width(&specs[i])};
    *table = (TableWriter){.file = file,
                           .previous = file->tables,
                           .group = h5_writer_group(&file->writer, file->writer.file, path),
                           .columns = columns,
                           .column_count = count};
    file->tables = table;
    return table;
}

static void end_cell(TableWriter *table, ColumnWriter *column)
{
    if (++table->next == table->column_count)
        table->next = 0;
    if (UNLIKELY(column->cells.failed)) {
        h5_writer_note_memory(&table->file->writer, false);
    } else if (column->cells.size == column->width * CHUNK_ROWS) {
        column_append(table->file, table->group, column, column->cells.bytes, CHUNK_ROWS);
        column->cells.size = 0;
    }
}

/* The machine is little-endian, so a narrow integer is the first bytes of a wide one. */
void table_put_int(TableWriter *table, int64_t number)
{
    if (!table)
        return;
    ColumnWriter *column = &table->columns[table->next];
    assert(column->spec.type != CELL_TEXT && !column->is_precompressed);
    buffer_put(&column->cells, &number, column->width);
    end_cell(table, column);
}

void table_put_ints(TableWriter *table, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        table_put_int(table, numbers[i]);
}

void table_put_float(TableWriter *table, double number)
{
    table_put_int(table, value_of_float(number).i);
}

void table_put_text(TableWriter *table, const char *text)
{
    static const char PADDING[64];
    if (!table)
        return;
    ColumnWriter *column = &table->columns[table->next];
    assert(column->spec.type == CELL_TEXT && !column->is_precompressed);
    size_t length = strnlen(text, column->width);
    buffer_put(&column->cells, text, length);
    for (size_t at = length; at < column->width; at += sizeof PADDING)
        buffer_put(&column->cells, PADDING,
                   column->width - at < sizeof PADDING ? column->width - at : sizeof PADDING);
    end_cell(table, column);
}

void table_set_rows(TableWriter *table, uint64_t rows)
{
    for (size_t i = 0; table && i < table->column_count; i++) {
        table->columns[i].is_precompressed = true;
        column_set_rows(&table->file->writer, table->group, &table->columns[i], rows);
    }
}

void table_put_chunk(TableWriter *table, size_t column, uint64_t first_row, const void *chunk,
                     size_t size)
{
    assert(!table || (column < table->column_count && table->columns[column].is_precompressed));
    if (table)
        column_put_chunk(&table->file->writer, &table->columns[column], first_row, chunk, size);
}

void table_file_put_column(TableFile *file, ColumnSpec spec, const void *items, size_t count)
{
    ColumnWriter column = {.spec = spec, .width = column_width(&spec)};
    column_end(file, file->writer.file, &column, items, count);
    h5_writer_note(&file->writer, h5_close(&column.dataset));
}

void table_file_put_matrix(TableFile *file, const char *path, const int64_t *numbers, size_t rows,
                           size_t columns)
{
    h5_writer_array(&file->writer, file->writer.file, &INT_COLUMN(path), 2,
                    (hsize_t[]){rows, columns}, numbers);
    put_checksum(file, file->writer.file, path,
                 hash_bytes(0, numbers, rows * columns * sizeof *numbers));
}

void table_file_put_text(TableFile *file, const char *path, const char *text)
{
    table_file_put_column(file, (ColumnSpec){path, CELL_TEXT, strlen(text)}, text, 1);
}
