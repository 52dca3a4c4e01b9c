#include "cli/output_format.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/network.h"
#include "store/csv_text.h"

static void put_quoted(Buffer *out, const char *text, OutputFormat format)
{
    if (format == OUTPUT_CSV) {
        csv_put_text(out, text);
        return;
    }
    json_t *string = json_string(text);
    char *json = json_dumps(string, JSON_ENCODE_ANY);
    if (json)
        buffer_put(out, json, strlen(json));
    out->failed |= !json;
    free(json);
    json_decref(string);
}

/* Returns NULL when memory runs out. */
static const char *quote_name(const char *name, OutputFormat format, Arena *arena)
{
    Buffer cell = {0};
    put_quoted(&cell, name, format);
    const char *quoted =
        cell.failed ? NULL : arena_text(arena, cell.size ? cell.bytes : "", cell.size);
    buffer_free(&cell);
    return quoted;
}

_Static_assert(offsetof(Machine, name) == 0 && offsetof(State, name) == 0 &&
                   offsetof(Field, name) == 0 && offsetof(Event, name) == 0 &&
                   offsetof(Network, name) == 0 && offsetof(LinkField, name) == 0 &&
                   offsetof(Route, name) == 0,
               "quote_names finds an item's name at its start");

static const void *quote_names(const void *items, uint32_t count, size_t size, OutputFormat format,
                               Arena *arena)
{
    char *copy = arena_copy(arena, items, count, size);
    for (size_t at = 0; copy && at < count * size; at += size) {
        const char **name = (const char **)(copy + at);
        *name = quote_name(*name, format, arena);
        if (!*name)
            return NULL;
    }
    return copy;
}

static const Enum *quote_enums(const Schema *schema, OutputFormat format, Arena *arena)
{
    Enum *enums = ARENA_NEW(arena, Enum, schema->enum_count);
    for (uint32_t i = 0; enums && i < schema->enum_count; i++) {
        enums[i] = schema->enums[i];
        enums[i].labels = quote_names((const void *)enums[i].labels, enums[i].label_count,
                                      sizeof(char *), format, arena);
        if (!enums[i].labels)
            return NULL;
    }
    return enums;
}

orr_status output_quote_schema(const Schema *schema, OutputFormat format, Arena *arena,
                               Schema *quoted, Error *error)
{
    *quoted = *schema;
    quoted->machines =
        quote_names(schema->machines, schema->machine_count, sizeof(Machine), format, arena);
    quoted->states = quote_names(schema->states, schema->state_count, sizeof(State), format, arena);
    quoted->fields = quote_names(schema->fields, schema->field_count, sizeof(Field), format, arena);
    quoted->events = quote_names(schema->events, schema->event_count, sizeof(Event), format, arena);
    quoted->routes = quote_names(schema->routes, schema->route_count, sizeof(Route), format, arena);
    quoted->networks =
        quote_names(schema->networks, schema->network_count, sizeof(Network), format, arena);
    quoted->link_fields = quote_names(schema->link_fields, schema->link_field_count,
                                      sizeof(LinkField), format, arena);
    quoted->enums = quote_enums(schema, format, arena);
    bool all_quoted = quoted->enums && quoted->networks && quoted->link_fields &&
                      quoted->machines && quoted->states && quoted->fields && quoted->events &&
                      quoted->routes;
    return all_quoted ? ORR_OK : error_no_memory(error);
}

void output_print_value(OutputFormat format, ShowAs show_as, Value value)
{
    bool is_json = format == OUTPUT_JSON;
    bool is_word = (show_as == SHOW_AS_FLOAT && !isfinite(value.f)) ||
                   (show_as == SHOW_AS_WAKE && value.i == TURN_FOREVER);
    if (show_as == SHOW_AS_ABSENT || (show_as == SHOW_AS_ENTITY && value.i == -1))
        (void)fputs(is_json ? "null" : "", stdout);
    else if (is_word && is_json)
        printf("\"%s\"", value_phrase(show_as, value).text);
    else if (is_word || show_as == SHOW_AS_FLOAT || (show_as == SHOW_AS_BOOL && is_json))
        (void)fputs(value_phrase(show_as, value).text, stdout);
    else
        printf("%" PRId64, value.i);
}

void output_print_labelled(OutputFormat format, const char *label, ShowAs show_as, Value value)
{
    if (label)
        (void)fputs(label, stdout);
    else
        output_print_value(format, show_as, value);
}

orr_status output_print_key(OutputFormat format, StoredKey key, Error *error)
{
    if (!key.text) {
        output_print_value(format, key.exists ? SHOW_AS_INT : SHOW_AS_ABSENT,
                           (Value){.i = key.number});
        return ORR_OK;
    }
    Buffer quoted = {0};
    put_quoted(&quoted, key.text, format);
    bool failed = quoted.failed;
    if (!failed && quoted.size > 0)
        (void)fputs(quoted.bytes, stdout);
    buffer_free(&quoted);
    return failed ? error_no_memory(error) : ORR_OK;
}
