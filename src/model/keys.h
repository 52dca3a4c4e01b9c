/* The names by which data files know the entities of a machine. */
#ifndef ORRERY_MODEL_KEYS_H
#define ORRERY_MODEL_KEYS_H

#include <stddef.h>
#include <stdint.h>

/* By id, for the entities of turn 0. A machine has whole numbers or texts, and no key twice. A
 * zeroed one is that of a machine with no keys, or whose keys are its ids. */
typedef struct EntityKeys {
    size_t count;
    const int64_t *numbers;   /* NULL if they are texts */
    const char *const *texts; /* in UTF-8; NULL if they are numbers */
} EntityKeys;

#endif
