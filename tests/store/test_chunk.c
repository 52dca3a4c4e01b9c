/* Chunks against HDF5's own filters, which stock readers use. */
#include <stdlib.h>

#include "base/hash.h"
#include "store/hdf5/chunk_codec.h"
#include "store/hdf5/library.h"
#include "support/suite.h"

static const size_t WIDTHS[] = {1, 2, 6, 8, 16};
static const size_t ROWS[] = {1, 2, 1000, 5000, CHUNK_ROWS - 1, CHUNK_ROWS};

/* Planes of every sort: zero, another constant, noise, runs, and constant but for the last row. */
static uint8_t *make_items(size_t width, size_t rows, size_t shift)
{
    uint8_t *items = calloc(CHUNK_ROWS, width);
    ck_assert_ptr_nonnull(items);
    for (size_t row = 0; row < rows; row++)
        for (size_t byte = 0; byte < width; byte++) {
            const uint8_t sorts[] = {0,
                                     0,
                                     (uint8_t)(255 - byte),
                                     (uint8_t)hash_u64(byte, row),
                                     (uint8_t)(row / 100),
                                     row + 1 == rows};
            items[row * width + byte] = sorts[(byte + shift) % sizeof sorts];
        }
    return items;
}

/* The second time, the planes of noise are stored. */
static Buffer encode(const uint8_t *items, size_t width, size_t rows, size_t times)
{
    Deflater *deflater = deflater_new();
    Buffer chunk = {0};
    for (PlaneHistory history = {0}; times > 0; times--) {
        chunk.size = 0;
        chunk_encode(deflater, &history, items, width, rows, &chunk);
    }
    ck_assert(!chunk.failed);
    deflater_free(deflater);
    return chunk;
}

static void read_through_hdf5(const Buffer *chunk, size_t width, hsize_t rows, void *items)
{
    h5_start();
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), options = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_fapl_core(access, 1 << 16, false);
    H5Pset_chunk(options, 1, &(hsize_t){CHUNK_ROWS});
    H5Pset_shuffle(options);
    H5Pset_deflate(options, 1);
    hid_t file = H5Fcreate("in memory", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t type = H5Tcreate(H5T_OPAQUE, width);
    hid_t space = H5Screate_simple(1, &rows, &(hsize_t){H5S_UNLIMITED});
    hid_t column = H5Dcreate2(file, "column", type, space, H5P_DEFAULT, options, H5P_DEFAULT);
    ck_assert_int_ge(
        H5Dwrite_chunk(column, H5P_DEFAULT, 0, &(hsize_t){0}, chunk->size, chunk->bytes), 0);
    ck_assert_int_ge(H5Dread(column, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, items), 0);
    hid_t ids[] = {column, space, type, file, options, access};
    for (size_t i = 0; i < LENGTH_OF(ids); i++)
        ck_assert(h5_close(&ids[i]));
}

static void check_round_trips(size_t width, size_t rows, size_t shift)
{
    uint8_t *items = make_items(width, rows, shift);
    uint8_t *planes = make_items(width, 0, 0), *read = make_items(width, 0, 0);
    Buffer chunk = encode(items, width, rows, 1 + shift % 2);
    read_through_hdf5(&chunk, width, rows, read);
    ck_assert(memcmp(read, items, width * rows) == 0);

    memset(read, 0, width * rows);
    ck_assert(chunk_inflate(chunk.bytes, chunk.size, planes, width * CHUNK_ROWS));
    chunk_unshuffle(planes, CHUNK_ROWS, width, rows, read);
    ck_assert(memcmp(read, items, width * rows) == 0);
    buffer_free(&chunk);
    free(items);
    free(planes);
    free(read);
}

START_TEST(both_readers_get_the_items_back)
{
    for (size_t i = 0; i < LENGTH_OF(ROWS); i++)
        for (size_t shift = 0; shift < 6; shift++)
            check_round_trips(WIDTHS[_i], ROWS[i], shift);
}
END_TEST

/* ISA-L has a path of its own for input that is all 0x00 or all 0xff, and ends it according to what
 * is left over from matches of 258 bytes. */
START_TEST(stored_rows_may_be_followed_by_any_padding)
{
    static const uint8_t LAST_ROWS[] = {0x00, 0xff, 0x5a};
    static uint8_t items[CHUNK_ROWS], read[CHUNK_ROWS];
    for (size_t row = 0; row < CHUNK_ROWS; row++)
        items[row] = (uint8_t)hash_u64(0, row);
    for (size_t rows = CHUNK_ROWS; rows > CHUNK_ROWS - 300; rows--) {
        items[rows - 1] = LAST_ROWS[_i];
        Buffer chunk = encode(items, 1, rows, 2);
        ck_assert(chunk_inflate(chunk.bytes, chunk.size, read, CHUNK_ROWS));
        ck_assert(memcmp(read, items, CHUNK_ROWS) == 0);
        buffer_free(&chunk);
    }
}
END_TEST

START_TEST(a_provisional_chunk_knows_what_it_could_save)
{
    static uint8_t items[CHUNK_ROWS];
    const size_t rows = _i ? CHUNK_ROWS : CHUNK_ROWS / 2;
    for (size_t row = 0; row < rows; row++)
        items[row] = hash_u64(0, row) % 4;
    Deflater *deflater = deflater_new();
    PlaneHistory history = {.is_provisional = true};
    Buffer tried = {0}, stored = {0};
    chunk_encode(deflater, &history, items, 1, rows, &tried);
    ck_assert_uint_eq(history.surplus, 0);
    chunk_encode(deflater, &history, items, 1, rows, &stored);
    ck_assert_uint_gt(stored.size, rows);
    ck_assert_double_eq_tol((double)(stored.size - history.surplus) / (double)tried.size, 1, 0.05);
    buffer_free(&tried);
    buffer_free(&stored);
    deflater_free(deflater);
}
END_TEST

START_TEST(a_wrong_chunk_is_refused)
{
    const size_t width = 8, size = width * CHUNK_ROWS;
    uint8_t *items = make_items(width, CHUNK_ROWS, 0), *planes = make_items(width + 1, 0, 0);
    Buffer chunk = encode(items, width, CHUNK_ROWS, 1);
    ck_assert(!chunk_inflate(chunk.bytes, chunk.size, planes, size - 1));
    ck_assert(!chunk_inflate(chunk.bytes, chunk.size, planes, size + 1));
    ck_assert(!chunk_inflate(chunk.bytes, chunk.size / 2, planes, size));
    chunk.bytes[chunk.size / 2] ^= 1;
    ck_assert(!chunk_inflate(chunk.bytes, chunk.size, planes, size));
    buffer_free(&chunk);
    free(items);
    free(planes);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, both_readers_get_the_items_back, 0, LENGTH_OF(WIDTHS));
    tcase_add_loop_test(tests, stored_rows_may_be_followed_by_any_padding, 0, 3);
    tcase_add_loop_test(tests, a_provisional_chunk_knows_what_it_could_save, 0, 2);
    tcase_add_test(tests, a_wrong_chunk_is_refused);
}
