/* The symbol table: every name that a scenario declares, keyed by namespace, owner and spelling. A
 * zeroed SymbolTable is empty. */
#ifndef ORRERY_COMPILE_SYMBOLS_H
#define ORRERY_COMPILE_SYMBOLS_H

#include "base/array.h"
#include "base/error.h"
#include "input/suggest.h"

typedef enum Namespace {
    NAMESPACE_GLOBAL, /* params, machines and `turn` */
    NAMESPACE_MEMBER, /* what an entity of the machine `owner` has */
    NAMESPACE_MESSAGE,
    NAMESPACE_PAYLOAD,  /* of the message `owner` */
    NAMESPACE_INBOX,    /* the messages that the machine `owner` accepts */
    NAMESPACE_ROUTE,    /* the messages that pass between the pair of machines `owner` */
    NAMESPACE_SPELLING, /* a state of the machine `owner`, as a CSV file has spelt it */
    NAMESPACE_LABEL,    /* of the enum `owner` */
    NAMESPACE_FUNCTION, /* of the machine `owner`, or with NO_INDEX of the whole scenario */
    NAMESPACE_SPACE,
    NAMESPACE_TALLY,
    NAMESPACE_RESOURCE,
    NAMESPACE_MEASURE, /* as a result reads it: see measure_names.c */
    NAMESPACE_SERIES,  /* as the output names it, with the labels of its group */
    NAMESPACE_RESULTS_COLUMN,
    NAMESPACE_SUMMARY_COLUMN
} Namespace;

typedef enum SymbolKind {
    SYMBOL_OTHER, /* the namespace says what it is */
    SYMBOL_PARAM,
    SYMBOL_MACHINE,
    SYMBOL_ENUM,
    SYMBOL_TABLE,
    SYMBOL_TURN,
    SYMBOL_FIELD,
    SYMBOL_REFERENCE,
    SYMBOL_LIST,
    SYMBOL_INVERSE,
    SYMBOL_NETWORK,
    SYMBOL_STATE_NAME,
    SYMBOL_SELF,
    SYMBOL_ID,
    SYMBOL_STATE,
    SYMBOL_X,
    SYMBOL_Y,
    SYMBOL_Z,
    SYMBOL_NEIGHBORS,
    SYMBOL_LOCAL
} SymbolKind;

typedef struct Symbol {
    Namespace space;
    uint32_t owner;
    const char *name;
    SymbolKind kind;
    uint32_t index;
    Position at; /* zeroed for a built-in name */
} Symbol;

typedef struct SymbolTable {
    ARRAY(Symbol) symbols;
    uint32_t *slots; /* one more than a symbol's index; 0 if free */
    size_t slot_count;
} SymbolTable;

/* Returns NULL if there is none. The pointer is valid until the next symbols_add. */
const Symbol *symbols_find(const SymbolTable *table, Namespace space, uint32_t owner,
                           const char *name);

/* The symbol must be new, and its name must outlive the table. */
orr_status symbols_add(SymbolTable *table, Symbol symbol, Error *error);

/* Offers every name of one namespace and owner. It takes linear time, so use it only for errors. */
void symbols_offer(const SymbolTable *table, Namespace space, uint32_t owner,
                   Suggestion *suggestion);

void symbols_free(SymbolTable *table);

#endif
