/* Numbers and truth values as people type them, whatever the locale: 1e6, 1_000, +.5, .inf, TRUE.
 * Spaces around are ignored. A leading zero never means octal. */
#ifndef ORRERY_INPUT_SCALAR_H
#define ORRERY_INPUT_SCALAR_H

#include <stdbool.h>

#include "base/error.h"
#include "base/value.h"

/* In the order of the model's TypeKind, so one converts to the other. */
typedef enum ScalarKind { SCALAR_INT, SCALAR_FLOAT, SCALAR_BOOL } ScalarKind;

/* Passes over a +, a - or the minus sign U+2212, if the text starts with one. */
const char *scalar_after_sign(const char *text);

/* The kind that the spelling implies: 1e6 and 1.0 are floats. False for any other text. */
bool scalar_kind_of(const char *text, ScalarKind *kind);

/* An int may be spelt as any whole number (1e6, 2.0), a float as an int, and a bool as true, false,
 * yes, no, on, off, 1 or 0. NULL on success; otherwise what is wrong, as "is not a whole number".
 */
const char *scalar_parse(const char *text, ScalarKind kind, Value *value);

/* As scalar_parse, with an error that names `what` the value is for. */
orr_status scalar_read(const char *text, Position at, const char *what, ScalarKind kind,
                       Value *value, Error *error);

enum { SCALAR_TEXT_SIZE = 32 };

/* Short text that scalar_parse reads back to the same value. Returns `text`. */
const char *scalar_format(ScalarKind kind, Value value, char text[SCALAR_TEXT_SIZE]);

/* Exactly digits * 10^exponent. */
typedef struct Decimal {
    int64_t digits;
    int exponent;
} Decimal;

/* False unless `text` is a finite number whose digits fit. */
bool decimal_parse(const char *text, Decimal *decimal);
/* Returns the nearest float, which is the one that parsing its text would give. */
double decimal_to_float(Decimal decimal);

#endif
