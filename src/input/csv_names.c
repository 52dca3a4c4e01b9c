#include "input/csv_names.h"

#include <stdlib.h>
#include <string.h>

#include "input/suggest.h"

/* Folds the letters of ASCII and Latin-1, with no help from the locale. */
static int folded(const char *text, size_t i)
{
    unsigned char byte = (unsigned char)text[i];
    bool accented = i > 0 && text[i - 1] == '\xC3' && byte >= 0x80 && byte <= 0x9E;
    return accented || (byte >= 'A' && byte <= 'Z') ? byte + ('a' - 'A') : byte;
}

static int compare_folded(const char *a, const char *b)
{
    size_t i = 0;
    while (a[i] && folded(a, i) == folded(b, i))
        i++;
    return folded(a, i) - folded(b, i);
}

static int compare_names(const void *a, const void *b)
{
    const CsvName *first = a, *second = b;
    int order = compare_folded(first->heading, second->heading);
    order = order ? order : strcmp(first->heading, second->heading);
    return order ? order : (first->column > second->column) - (first->column < second->column);
}

static orr_status apply_renaming(CsvNames *names, const CsvRequest *request, const YamlEntry *entry,
                                 Error *error)
{
    Suggestion suggestion = {.typed = entry->key->text};
    bool found = false;
    for (CsvName *name = names->items; name < names->items + names->count; name++) {
        const char *ours = request->columns[name->column].name;
        if (strcmp(ours, entry->key->text) == 0) {
            *name = (CsvName){entry->value->text, name->column, true};
            found = true;
        }
    }
    if (found)
        return ORR_OK;
    for (size_t i = 0; i < request->count; i++)
        if (request->columns[i].name && *request->columns[i].name)
            suggestion_offer(&suggestion, request->columns[i].name);
    return error_at(error, entry->key->at,
                    "there is no '%.80s' to read; 'rename' takes 'our name: the file's heading'%s",
                    suggestion.typed, suggestion_text(&suggestion));
}

orr_status csv_names_init(CsvNames *names, const CsvRequest *request, const YamlNode *rename,
                          Arena *arena, Error *error)
{
    *names = (CsvNames){ARENA_NEW(arena, CsvName, request->count), 0};
    if (!names->items)
        return error_no_memory(error);
    for (size_t i = 0; i < request->count; i++)
        if (request->columns[i].name)
            names->items[names->count++] = (CsvName){request->columns[i].name, i, false};
    for (size_t i = 0; rename && i < rename->count; i++)
        TRY(apply_renaming(names, request, &rename->entries[i], error));
    qsort(names->items, names->count, sizeof *names->items, compare_names);
    return ORR_OK;
}

void csv_names_replace(CsvNames *names, size_t column, const char *heading)
{
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i].column == column && !names->items[i].renamed)
            names->items[i].heading = heading;
    qsort(names->items, names->count, sizeof *names->items, compare_names);
}

const CsvName *csv_names_find(const CsvNames *names, const char *heading)
{
    const CsvName *items = names->items;
    size_t low = 0;
    for (size_t high = names->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_folded(items[middle].heading, heading) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    for (; end < names->count && compare_folded(items[end].heading, heading) == 0; end++)
        if (strcmp(items[end].heading, heading) == 0)
            return &items[end];
    bool is_only = end > low && strcmp(items[low].heading, items[end - 1].heading) == 0;
    return is_only ? &items[low] : NULL;
}
