/* Turns a piece into chunks. A frame that already is one of them is copied as it is. Any other is
 * inflated once, however many cuts it has, and its rows are moved while still shuffled. */
#include <string.h>

#include "store/merge.h"
#include "store/piece.h"

typedef struct Workshop {
    Planes source, chunks[PIECE_CHUNKS];
} Workshop;

struct Splicer {
    Path folder;
    Capsule part;
    Buffer frame;
    ARRAY(Cut) cuts;
    Workshop *workshop;
    Framer framer;

    uint64_t first_row, rows; /* of the piece in hand */
    bool spliced[PIECE_CHUNKS];
};

orr_status splicer_new(const char *folder, Splicer **splicer, Error *error)
{
    Path path;
    *splicer = NULL;
    TRY(path_format(&path, error, "%s", folder));
    *splicer = malloc(sizeof **splicer);
    if (!*splicer)
        return error_no_memory(error);
    **splicer = (Splicer){.folder = path};
    return ORR_OK;
}

void splicer_free(Splicer *splicer)
{
    if (!splicer)
        return;
    buffer_free(&splicer->frame);
    array_free(&splicer->cuts);
    free(splicer->workshop);
    deflater_free(splicer->framer.deflater);
    free(splicer);
}

static int compare_frames(const void *a, const void *b)
{
    const Cut *left = a, *right = b;
    if (left->part.number != right->part.number)
        return left->part.number < right->part.number ? -1 : 1;
    return (left->frame.offset > right->frame.offset) - (left->frame.offset < right->frame.offset);
}

static orr_status take_piece(Splicer *splicer, Reader piece, Error *error)
{
    splicer->first_row = reader_u64(&piece);
    splicer->rows = 0;
    memset(splicer->spliced, 0, sizeof splicer->spliced);
    size_t count = piece.left / sizeof(Cut);
    if (!array_reserve(&splicer->cuts, count + 1))
        return error_no_memory(error);
    splicer->cuts.count = count;
    reader_get(&piece, splicer->cuts.items, count * sizeof(Cut));
    for (size_t i = 0; i < count; i++)
        splicer->rows += splicer->cuts.items[i].rows;
    qsort(splicer->cuts.items, count, sizeof(Cut), compare_frames);
    return ORR_OK;
}

/* The rows that a chunk has: all but the log's last are full. */
static uint64_t rows_from(const Splicer *splicer, uint64_t at)
{
    return splicer->rows - at < CHUNK_ROWS ? splicer->rows - at : CHUNK_ROWS;
}

static bool is_whole_chunk(const Splicer *splicer, const Cut *cut)
{
    return cut->skip == 0 && cut->at % CHUNK_ROWS == 0 && cut->rows == rows_from(splicer, cut->at);
}

static orr_status inflate_frame(Splicer *splicer, Error *error)
{
    if (!splicer->workshop)
        splicer->workshop = malloc(sizeof *splicer->workshop);
    if (!splicer->framer.deflater)
        splicer->framer.deflater = deflater_new();
    if (!splicer->workshop || !splicer->framer.deflater)
        return error_no_memory(error);
    Reader frame = {.next = splicer->frame.bytes, .left = splicer->frame.size};
    return frame_inflate(frame, &splicer->workshop->source)
               ? ORR_OK
               : capsule_damaged(&splicer->part, error);
}

static void move_rows(Splicer *splicer, Cut cut)
{
    Workshop *workshop = splicer->workshop;
    while (cut.rows > 0) {
        uint64_t chunk = cut.at / CHUNK_ROWS, row = cut.at % CHUNK_ROWS;
        uint64_t rows = cut.rows < CHUNK_ROWS - row ? cut.rows : CHUNK_ROWS - row;
        for (size_t plane = 0; plane < FRAME_PLANES; plane++)
            memcpy(&workshop->chunks[chunk].bytes[plane][row],
                   &workshop->source.bytes[plane][cut.skip], rows);
        splicer->spliced[chunk] = true;
        cut.at += rows;
        cut.skip += rows;
        cut.rows -= rows;
    }
}

static orr_status take_cuts(Splicer *splicer, Buffer *chunks, Error *error)
{
    bool inflated = false;
    for (size_t i = 0; i < splicer->cuts.count; i++) {
        const Cut *cut = &splicer->cuts.items[i];
        if (i == 0 || !cuts_share_frame(cut - 1, cut)) {
            TRY(work_open(&splicer->part, splicer->folder.text, cut->part, error));
            TRY(capsule_read(&splicer->part, cut->frame, &splicer->frame, error));
            inflated = false;
        }
        if (is_whole_chunk(splicer, cut)) {
            buffer_put_u64(chunks, splicer->first_row + cut->at);
            buffer_put(chunks, splicer->frame.bytes, splicer->frame.size);
            continue;
        }
        if (!inflated)
            TRY(inflate_frame(splicer, error));
        inflated = true;
        move_rows(splicer, *cut);
    }
    return ORR_OK;
}

static void deflate_chunk(Splicer *splicer, size_t chunk, Buffer *chunks)
{
    Planes *planes = &splicer->workshop->chunks[chunk];
    uint64_t at = chunk * CHUNK_ROWS, rows = rows_from(splicer, at);
    for (size_t plane = 0; plane < FRAME_PLANES; plane++)
        memset(planes->bytes[plane] + rows, planes->bytes[plane][rows - 1], CHUNK_ROWS - rows);
    buffer_put_u64(chunks, splicer->first_row + at);
    frame_deflate(&splicer->framer, planes, chunks);
}

orr_status splicer_run(Splicer *splicer, const void *piece, size_t size, Buffer *chunks,
                       Error *error)
{
    chunks->size = 0;
    TRY(take_piece(splicer, (Reader){.next = piece, .left = size}, error));
    orr_status status = take_cuts(splicer, chunks, error);
    capsule_close(&splicer->part);
    if (status == ORR_DAMAGED) {
        Error cause = *error;
        error_format(error, "%s; run the sweep again to redo its work", cause.text);
    }
    TRY(status);
    for (size_t chunk = 0; chunk < PIECE_CHUNKS; chunk++)
        if (splicer->spliced[chunk])
            deflate_chunk(splicer, chunk, chunks);
    return chunks->failed ? error_no_memory(error) : ORR_OK;
}
