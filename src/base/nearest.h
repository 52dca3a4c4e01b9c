/* The known name that a misspelt word most likely meant: set `word`, offer each name, read `best`.
 */
#ifndef ORRERY_BASE_NEAREST_H
#define ORRERY_BASE_NEAREST_H

#include <stddef.h>

typedef struct Nearest {
    const char *word;
    const char *best; /* NULL while no name is close; else the first of the closest */
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);

#endif
