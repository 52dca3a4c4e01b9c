/* The merge writes the chunks that rechunkers return straight into /log. They are already
 * compressed, so HDF5 runs no filter. */
#include "store/merge/merge_internal.h"

orr_status merge_write_chunks(Merge *merge, const void *chunks, size_t size, Error *error)
{
    for (Reader reader = {.next = chunks, .left = size}; reader.left > 0; merge->chunks_written++) {
        uint64_t first_row = reader_u64(&reader);
        for (size_t column = 0; column < LOG_COLUMN_COUNT; column++) {
            size_t chunk_size;
            const void *chunk = encoded_block_next_chunk(&reader, &chunk_size);
            if (!chunk)
                return error_set(error, ORR_DAMAGED, "a piece of the log is cut short");
            table_put_chunk(merge->log, column, first_row, chunk, chunk_size);
        }
    }
    TRY(h5_writer_check(&merge->canonical.writer, error));
    return sealed_write_behind(&merge->canonical.writer.sealed, size, error);
}
