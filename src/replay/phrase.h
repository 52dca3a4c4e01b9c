/* A few words for a message, passed by value and cut short if need be. */
#ifndef ORRERY_REPLAY_PHRASE_H
#define ORRERY_REPLAY_PHRASE_H

#include "base/compiler.h"
#include "base/value.h"
#include "model/schema.h"

typedef struct Phrase {
    char text[600];
} Phrase;

/* What a stored word means. */
typedef enum Reading {
    READING_ABSENT, /* this kind of row has no value */
    READING_INT,
    READING_FLOAT,
    READING_BOOL,
    READING_ENTITY, /* -1 is none */
    READING_WAKE    /* perhaps TURN_FOREVER */
} Reading;

Reading reading_of(TypeKind type);

Phrase phrase_of(const char *format, ...) PRINTF_LIKE(1, 2);
void phrase_append(Phrase *phrase, const char *format, ...) PRINTF_LIKE(2, 3);

Phrase value_phrase(Reading reading, Value value);

#endif
