/* One untagged word: its type is known from where it is kept. */
#ifndef ORRERY_BASE_VALUE_H
#define ORRERY_BASE_VALUE_H

#include <stdint.h>

typedef union Value {
    int64_t i; /* an int, a bool (0 or 1), a state or an entity */
    double f;
} Value;

/* NaNs differ in sign and payload from one CPU to the next, so only this one is ever stored. */
static inline Value value_of_float(double number)
{
    return number == number ? (Value){.f = number} : (Value){.i = 0x7ff8000000000000};
}

#endif
