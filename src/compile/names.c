/* Open addressing over an array of symbols in their order of declaration. */
#include "compile/names.h"

#include <string.h>

#include "base/hash.h"

enum { FIRST_SLOT_COUNT = 128 };

/* The slot that holds the name, or the free one where it belongs. */
static uint32_t *find_slot(const Names *names, Space space, uint32_t owner, const char *name)
{
    for (uint64_t probe = hash_text((uint64_t)space << 32 | owner, name);; probe++) {
        uint32_t *slot = &names->slots[probe & (names->slot_count - 1)];
        if (*slot == 0)
            return slot;
        const Symbol *symbol = &names->symbols.items[*slot - 1];
        if (symbol->space == space && symbol->owner == owner && strcmp(symbol->name, name) == 0)
            return slot;
    }
}

const Symbol *names_find(const Names *names, Space space, uint32_t owner, const char *name)
{
    uint32_t found = names->slots ? *find_slot(names, space, owner, name) : 0;
    return found ? &names->symbols.items[found - 1] : NULL;
}

static void enter(Names *names, size_t index)
{
    const Symbol *symbol = &names->symbols.items[index];
    *find_slot(names, symbol->space, symbol->owner, symbol->name) = (uint32_t)index + 1;
}

static bool grow(Names *names)
{
    size_t count = names->slot_count ? names->slot_count * 2 : FIRST_SLOT_COUNT;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    for (size_t i = 0; i < names->symbols.count; i++)
        enter(names, i);
    return true;
}

orr_status names_add(Names *names, Symbol symbol, Error *error)
{
    bool crowded = names->symbols.count * 2 >= names->slot_count;
    if ((crowded && !grow(names)) || !array_push(&names->symbols, symbol))
        return error_no_memory(error);
    enter(names, names->symbols.count - 1);
    return ORR_OK;
}

void names_offer(const Names *names, Space space, uint32_t owner, Suggestion *suggestion)
{
    for (size_t i = 0; i < names->symbols.count; i++) {
        const Symbol *symbol = &names->symbols.items[i];
        if (symbol->space == space && symbol->owner == owner)
            suggestion_offer(suggestion, symbol->name);
    }
}

void names_free(Names *names)
{
    array_free(&names->symbols);
    free(names->slots);
    *names = (Names){0};
}
