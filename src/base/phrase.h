/* A few words for a message, passed by value and cut short if need be: `phrase_of(...).text`. */
#ifndef ORRERY_BASE_PHRASE_H
#define ORRERY_BASE_PHRASE_H

#include "base/compiler.h"

typedef struct Phrase {
    char text[600];
} Phrase;

Phrase phrase_of(const char *format, ...) PRINTF_LIKE(1, 2);
void phrase_append(Phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
