#ifndef ORRERY_BASE_PLURAL_H
#define ORRERY_BASE_PLURAL_H

#include <stdint.h>

/* The ending of a noun that follows its count in a message: "%u row%s". */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
