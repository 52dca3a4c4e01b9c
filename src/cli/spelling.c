#include "cli/spelling.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "store/csv_text.h"

/* NULL when memory runs out. */
static const char *spell_name(const char *name, Spelling spelling, Arena *arena)
{
    if (spelling == SPELLING_CSV) {
        Buffer cell = {0};
        csv_put_text(&cell, name);
        const char *spelt =
            cell.failed ? NULL : arena_text(arena, cell.size ? cell.bytes : "", cell.size);
        buffer_free(&cell);
        return spelt;
    }
    json_t *string = json_string(name);
    char *json = json_dumps(string, JSON_ENCODE_ANY);
    const char *spelt = json ? arena_text(arena, json, strlen(json)) : NULL;
    free(json);
    json_decref(string);
    return spelt;
}

/* Each kind of item starts with its name. */
static const void *spell_items(const void *items, uint32_t count, size_t size, Spelling spelling,
                               Arena *arena)
{
    char *copy = arena_copy(arena, items, count, size);
    for (size_t at = 0; copy && at < count * size; at += size) {
        const char **name = (const char **)(copy + at);
        *name = spell_name(*name, spelling, arena);
        if (!*name)
            return NULL;
    }
    return copy;
}

orr_status spell_schema(const Schema *schema, Spelling spelling, Arena *arena, Schema *spelt,
                        Error *error)
{
    *spelt = *schema;
    spelt->machines =
        spell_items(schema->machines, schema->machine_count, sizeof(Machine), spelling, arena);
    spelt->states =
        spell_items(schema->states, schema->state_count, sizeof(State), spelling, arena);
    spelt->fields =
        spell_items(schema->fields, schema->field_count, sizeof(Field), spelling, arena);
    spelt->events =
        spell_items(schema->events, schema->event_count, sizeof(Event), spelling, arena);
    spelt->routes =
        spell_items(schema->routes, schema->route_count, sizeof(Route), spelling, arena);
    bool spelt_all =
        spelt->machines && spelt->states && spelt->fields && spelt->events && spelt->routes;
    return spelt_all ? ORR_OK : error_no_memory(error);
}

void print_value(Spelling spelling, Reading reading, Value value)
{
    bool is_json = spelling == SPELLING_JSON;
    bool is_word = (reading == READING_FLOAT && !isfinite(value.f)) ||
                   (reading == READING_WAKE && value.i == TURN_FOREVER);
    if (reading == READING_ABSENT || (reading == READING_ENTITY && value.i == -1))
        (void)fputs(is_json ? "null" : "", stdout);
    else if (is_word && is_json)
        printf("\"%s\"", value_phrase(reading, value).text);
    else if (is_word || reading == READING_FLOAT || (reading == READING_BOOL && is_json))
        (void)fputs(value_phrase(reading, value).text, stdout);
    else
        printf("%" PRId64, value.i);
}
