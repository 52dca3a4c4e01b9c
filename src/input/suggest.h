/* Builds the advice that ends an error about an unknown name. */
#ifndef ORRERY_INPUT_SUGGEST_H
#define ORRERY_INPUT_SUGGEST_H

#include <stddef.h>

enum { SUGGESTION_SIZE = 320 };

/* Start with {.typed = name}, offer every name that would have been right, then take the text. */
typedef struct Suggestion {
    const char *typed;
    const char *nearest; /* NULL while none is near */
    size_t distance, offered;
    char text[SUGGESTION_SIZE];
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);

/* "; did you mean 'x'?", else "; expected one of: a, b", else "". */
const char *suggestion_text(Suggestion *suggestion);

#endif
