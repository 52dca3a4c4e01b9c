/* Every declared name of a scenario, in one hash table. A zeroed Names is empty. */
#ifndef ORRERY_COMPILE_NAMES_H
#define ORRERY_COMPILE_NAMES_H

#include "base/array.h"
#include "base/error.h"
#include "input/suggest.h"

typedef enum Space {
    SPACE_GLOBAL, /* params, machines and `turn` */
    SPACE_MEMBER, /* what an entity of the machine `owner` has */
    SPACE_MESSAGE,
    SPACE_PAYLOAD,  /* of the message `owner` */
    SPACE_INBOX,    /* the messages that the machine `owner` accepts */
    SPACE_ROUTE,    /* the messages that pass between the pair of machines `owner` */
    SPACE_SPELLING, /* a state of the machine `owner`, as a CSV file has spelt it */
    SPACE_TALLY,
    SPACE_RESULTS_COLUMN,
    SPACE_SUMMARY_COLUMN
} Space;

typedef enum Meaning {
    MEANS_OTHER, /* its space says all */
    MEANS_PARAM,
    MEANS_MACHINE,
    MEANS_TURN,
    MEANS_FIELD,
    MEANS_REFERENCE,
    MEANS_LIST,
    MEANS_INVERSE,
    MEANS_STATE_NAME,
    MEANS_SELF,
    MEANS_ID,
    MEANS_STATE,
    MEANS_X,
    MEANS_Y,
    MEANS_NEIGHBORS,
    MEANS_LOCAL
} Meaning;

typedef struct Symbol {
    Space space;
    uint32_t owner;
    const char *name;
    Meaning meaning;
    uint32_t index;
    Position at; /* zeroed for a built-in name */
} Symbol;

typedef struct Names {
    ARRAY(Symbol) symbols;
    uint32_t *slots; /* one more than a symbol's index; 0 if free */
    size_t slot_count;
} Names;

/* NULL if there is none. The pointer holds until the next names_add. */
const Symbol *names_find(const Names *names, Space space, uint32_t owner, const char *name);

/* The symbol must be new, and its name must outlive the table. */
orr_status names_add(Names *names, Symbol symbol, Error *error);

/* Offers every name of one space and owner. It takes linear time, so it is for errors alone. */
void names_offer(const Names *names, Space space, uint32_t owner, Suggestion *suggestion);

void names_free(Names *names);

#endif
