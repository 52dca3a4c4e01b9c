/* The order of a turn's steps under `order: random`. It depends only on the machine's key, the turn
 * and the number of rows. */
#ifndef ORRERY_ENGINE_SHUFFLE_H
#define ORRERY_ENGINE_SHUFFLE_H

#include <stddef.h>
#include <stdint.h>

void shuffle_rows(uint64_t key, int64_t turn, uint32_t *rows, size_t count);

/* The same for the rows 0, 1, 2, ..., which need not have been written down. There must be at least
 * one. */
void shuffle_all_rows(uint64_t key, int64_t turn, uint32_t *rows, size_t count);

#endif
