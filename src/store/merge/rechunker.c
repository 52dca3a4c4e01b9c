/* A rechunker turns a merge job into chunks of /log. A final block that is already one whole chunk
 * is copied as it is. Any other is inflated once, however many ranges come from it, and its rows
 * are moved while they are still shuffled into planes. */
#include <assert.h>
#include <string.h>

#include "store/merge/merge.h"
#include "store/merge/merge_job.h"

typedef struct Scratch {
    Planes source, chunks[JOB_CHUNKS];
} Scratch;

struct Rechunker {
    Path folder;
    PartFile part;
    Buffer encoded;
    ARRAY(RowRange) ranges;
    Scratch *scratch;
    BlockEncoder block_encoder;

    uint64_t first_row, rows;   /* of the current job */
    bool assembled[JOB_CHUNKS]; /* which of `scratch->chunks` are to be deflated */
};

orr_status rechunker_new(const char *folder, Rechunker **rechunker, Error *error)
{
    Path path;
    *rechunker = NULL;
    TRY(path_format(&path, error, "%s", folder));
    *rechunker = malloc(sizeof **rechunker);
    if (!*rechunker)
        return error_no_memory(error);
    **rechunker = (Rechunker){.folder = path};
    return ORR_OK;
}

void rechunker_free(Rechunker *rechunker)
{
    if (!rechunker)
        return;
    buffer_free(&rechunker->encoded);
    array_free(&rechunker->ranges);
    free(rechunker->scratch);
    deflater_free(rechunker->block_encoder.deflater);
    free(rechunker);
}

static int compare_sources(const void *a, const void *b)
{
    const RowRange *left = a, *right = b;
    if (left->part.number != right->part.number)
        return left->part.number < right->part.number ? -1 : 1;
    return (left->encoded.offset > right->encoded.offset) -
           (left->encoded.offset < right->encoded.offset);
}

/* Sorts the ranges by their source, so that each encoded block is read once. */
static orr_status parse_job(Rechunker *rechunker, Reader job, Error *error)
{
    rechunker->first_row = reader_u64(&job);
    rechunker->rows = 0;
    memset(rechunker->assembled, 0, sizeof rechunker->assembled);
    size_t count = job.left / sizeof(RowRange);
    if (!array_reserve(&rechunker->ranges, count + 1))
        return error_no_memory(error);
    rechunker->ranges.count = count;
    reader_get(&job, rechunker->ranges.items, count * sizeof(RowRange));
    for (size_t i = 0; i < count; i++)
        rechunker->rows += rechunker->ranges.items[i].rows;
    assert(rechunker->first_row % CHUNK_ROWS == 0 && rechunker->rows <= JOB_ROWS);
    qsort(rechunker->ranges.items, count, sizeof(RowRange), compare_sources);
    return ORR_OK;
}

/* The length of the chunk that starts at row `at` of the job. Only the log's last is not full. */
static uint64_t rows_from(const Rechunker *rechunker, uint64_t at)
{
    assert(at < rechunker->rows);
    return rechunker->rows - at < CHUNK_ROWS ? rechunker->rows - at : CHUNK_ROWS;
}

static bool is_whole_chunk(const Rechunker *rechunker, const RowRange *range)
{
    return range->source_row == 0 && range->target_row % CHUNK_ROWS == 0 &&
           range->rows == rows_from(rechunker, range->target_row);
}

static orr_status inflate_source(Rechunker *rechunker, Extent extent, Error *error)
{
    TRY(part_file_read(&rechunker->part, extent, &rechunker->encoded, error));
    if (!rechunker->scratch)
        rechunker->scratch = malloc(sizeof *rechunker->scratch);
    if (!rechunker->block_encoder.deflater)
        rechunker->block_encoder.deflater = deflater_new();
    if (!rechunker->scratch || !rechunker->block_encoder.deflater)
        return error_no_memory(error);
    Reader encoded = {.next = rechunker->encoded.bytes, .left = rechunker->encoded.size};
    return encoded_block_inflate(encoded, &rechunker->scratch->source)
               ? ORR_OK
               : part_file_damaged(&rechunker->part, error);
}

static void move_rows(Rechunker *rechunker, RowRange range)
{
    assert(range.source_row + range.rows <= CHUNK_ROWS);
    assert(range.target_row + range.rows <= rechunker->rows);
    Scratch *scratch = rechunker->scratch;
    while (range.rows > 0) {
        uint64_t chunk = range.target_row / CHUNK_ROWS, row = range.target_row % CHUNK_ROWS;
        uint64_t rows = range.rows < CHUNK_ROWS - row ? range.rows : CHUNK_ROWS - row;
        if (!rechunker->assembled[chunk])
            planes_clear(&scratch->chunks[chunk]);
        rechunker->assembled[chunk] = true;
        planes_copy_rows(&scratch->chunks[chunk], row, &scratch->source, range.source_row, rows);
        range.target_row += rows;
        range.source_row += rows;
        range.rows -= rows;
    }
}

static orr_status copy_chunk(Rechunker *rechunker, const RowRange *range, Buffer *chunks,
                             Error *error)
{
    if (range->target_row == 0)
        part_file_forget_before(&rechunker->part, range->encoded.offset);
    buffer_put_u64(chunks, rechunker->first_row + range->target_row);
    return part_file_append(&rechunker->part, range->encoded, chunks, error);
}

static orr_status copy_ranges(Rechunker *rechunker, Buffer *chunks, Error *error)
{
    const RowRange *inflated = NULL;
    for (size_t i = 0; i < rechunker->ranges.count; i++) {
        const RowRange *range = &rechunker->ranges.items[i];
        if (i == 0 || range[-1].part.number != range->part.number)
            TRY(part_file_switch_to(&rechunker->part, rechunker->folder.text, range->part, error));
        if (task_has_final_blocks(range->task) && is_whole_chunk(rechunker, range)) {
            TRY(copy_chunk(rechunker, range, chunks, error));
            continue;
        }
        if (!inflated || !ranges_share_block(inflated, range))
            TRY(inflate_source(rechunker, range->encoded, error));
        inflated = range;
        move_rows(rechunker, *range);
    }
    return ORR_OK;
}

static void deflate_chunk(Rechunker *rechunker, size_t chunk, Buffer *chunks)
{
    Planes *planes = &rechunker->scratch->chunks[chunk];
    uint64_t at = chunk * CHUNK_ROWS;
    planes_pad(planes, rows_from(rechunker, at));
    buffer_put_u64(chunks, rechunker->first_row + at);
    encoded_block_from_planes(&rechunker->block_encoder, planes, chunks);
}

orr_status rechunker_run(Rechunker *rechunker, const void *job, size_t size, Buffer *chunks,
                         Error *error)
{
    chunks->size = 0;
    TRY(parse_job(rechunker, (Reader){.next = job, .left = size}, error));
    orr_status status = copy_ranges(rechunker, chunks, error);
    part_file_close(&rechunker->part);
    TRY(status);
    for (size_t chunk = 0; chunk < JOB_CHUNKS; chunk++)
        if (rechunker->assembled[chunk])
            deflate_chunk(rechunker, chunk, chunks);
    return chunks->failed ? error_no_memory(error) : ORR_OK;
}
