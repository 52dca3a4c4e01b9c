/* Compresses the records of a span, most of whose bytes may be the samples of long series.
 *
 * Packed records start with their unpacked size, negated. Those of a version 1 part are not packed,
 * and start with a turn, which is never negative. */
#ifndef ORRERY_STORE_PARTS_RECORD_PACK_H
#define ORRERY_STORE_PARTS_RECORD_PACK_H

#include "store/hdf5/chunk_codec.h"

/* Appends the packed form of `count` records, which take `size` bytes in all. */
void records_pack(Deflater *deflater, const char *records, size_t size, uint64_t count,
                  Buffer *packed);

bool records_are_packed(const Buffer *stored);
/* Replaces the contents of `records`. Returns false if the bytes are damaged, or if memory runs
 * out, which fails the buffer. */
bool records_unpack(const Buffer *packed, Buffer *records);

#endif
