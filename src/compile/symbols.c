/* Open addressing over an array of symbols in their order of declaration. */
#include "compile/symbols.h"

#include <assert.h>
#include <string.h>

#include "base/hash.h"

enum { FIRST_SLOT_COUNT = 128 };

/* Returns the slot that holds the name, or the free one where it belongs. */
static uint32_t *find_slot(const SymbolTable *table, Namespace space, uint32_t owner,
                           const char *name)
{
    for (uint64_t probe = hash_text((uint64_t)space << 32 | owner, name);; probe++) {
        uint32_t *slot = &table->slots[probe & (table->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const Symbol *symbol = &table->symbols.items[*slot - 1];
        if (symbol->space == space && symbol->owner == owner && strcmp(symbol->name, name) == 0)
            return slot;
    }
}

const Symbol *symbols_find(const SymbolTable *table, Namespace space, uint32_t owner,
                           const char *name)
{
    uint32_t found = table->slots ? *find_slot(table, space, owner, name) : 0;
    return found ? &table->symbols.items[found - 1] : NULL;
}

static void enter(SymbolTable *table, size_t index)
{
    const Symbol *symbol = &table->symbols.items[index];
    *find_slot(table, symbol->space, symbol->owner, symbol->name) = (uint32_t)index + 1;
}

static bool grow(SymbolTable *table)
{
    size_t count = table->slot_count ? table->slot_count * 2 : FIRST_SLOT_COUNT;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; i < table->symbols.count; i++)
        enter(table, i);
    return true;
}

orr_status symbols_add(SymbolTable *table, Symbol symbol, Error *error)
{
    assert(!symbols_find(table, symbol.space, symbol.owner, symbol.name));
    bool crowded = table->symbols.count * 2 >= table->slot_count;
    if ((crowded && !grow(table)) || !array_push(&table->symbols, symbol))
        return error_no_memory(error);
    enter(table, table->symbols.count - 1);
    return ORR_OK;
}

void symbols_offer(const SymbolTable *table, Namespace space, uint32_t owner,
                   Suggestion *suggestion)
{
    for (size_t i = 0; i < table->symbols.count; i++) {
        const Symbol *symbol = &table->symbols.items[i];
        if (symbol->space == space && symbol->owner == owner)
            suggestion_offer(suggestion, symbol->name);
    }
}

void symbols_free(SymbolTable *table)
{
    array_free(&table->symbols);
    free(table->slots);
    *table = (SymbolTable){0};
}
