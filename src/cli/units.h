/* Sizes and times, rounded for a person. Each returns `text`. */
#ifndef ORRERY_CLI_UNITS_H
#define ORRERY_CLI_UNITS_H

#include <stdint.h>

enum { UNITS_TEXT_SIZE = 32 };

/* "12.3 MB" */
const char *units_bytes(uint64_t bytes, char text[static UNITS_TEXT_SIZE]);
/* "0.42 s", "3 min 20 s", "5 h 2 min" */
const char *units_seconds(double seconds, char text[static UNITS_TEXT_SIZE]);

#endif
