/* Stored values in words. */
#ifndef ORRERY_REPLAY_PHRASE_H
#define ORRERY_REPLAY_PHRASE_H

#include "base/phrase.h"
#include "base/value.h"
#include "model/schema.h"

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

Phrase value_phrase(Reading reading, Value value);

#endif
