/* UTF-8, in text that ends with a NUL. */
#ifndef ORRERY_BASE_UTF8_H
#define ORRERY_BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>

/* Returns the length in bytes of the character at `text`, or 0 if it is not UTF-8. */
size_t utf8_width(const char *text);
bool utf8_is_valid(const char *text);

/* Counts the characters that start in `size` bytes. */
size_t utf8_count(const char *text, size_t size);

/* Skips the byte order mark, if there is one. */
const char *utf8_skip_mark(const char *text);

#endif
