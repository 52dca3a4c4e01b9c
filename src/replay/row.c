#include "replay/row.h"

#include <inttypes.h>
#include <string.h>

static bool name_field(const Schema *schema, NamedRow *named)
{
    const LogRow *row = &named->raw;
    if (row->slot >= schema->field_count)
        return false;
    const Field *field = &schema->fields[row->slot];
    named->slot = field->name;
    if (row->kind == ROW_LIST_REMOVE)
        named->reading = READING_INT;
    else if (row->kind == ROW_FIELD || row->kind == ROW_REFERENCE || row->kind == ROW_LIST_PUSH)
        named->reading = reading_of(field->type.kind);
    if (named->reading == READING_FLOAT)
        named->value.f = row->real;
    if (named->reading == READING_ENTITY)
        named->value_machine = schema->machines[field->type.machine].name;
    return true;
}

static bool name_message(const Schema *schema, NamedRow *named)
{
    const LogRow *row = &named->raw;
    if (row->slot >= schema->route_count)
        return false;
    const Route *route = &schema->routes[row->slot];
    named->slot = route->name;
    if (row->kind < ROW_CASCADE_LOOP) {
        named->reading = READING_ENTITY;
        named->value_machine = schema->machines[route->sender].name;
    }
    return true;
}

bool row_name(const Schema *schema, LogRow row, NamedRow *named)
{
    if (row.kind >= ROW_KIND_COUNT || row.machine >= schema->machine_count)
        return false;
    *named = (NamedRow){.raw = row,
                        .kind = ROW_KIND_NAMES[row.kind],
                        .machine = schema->machines[row.machine].name,
                        .value = {.i = row.value}};
    switch (row.kind) {
    case ROW_DROP: return true;
    case ROW_WAKE: named->reading = READING_WAKE; return true;
    case ROW_CREATE:
    case ROW_STATE:
        named->slot = row.slot < schema->state_count ? schema->states[row.slot].name : NULL;
        return named->slot != NULL;
    case ROW_EVENT:
        named->slot = row.slot < schema->event_count ? schema->events[row.slot].name : NULL;
        return named->slot != NULL;
    default: return row.kind < ROW_EVENT ? name_field(schema, named) : name_message(schema, named);
    }
}

orr_status row_blame(const Canonical *canonical, const StoredPartition *stored, uint64_t at,
                     int64_t turn, Error *error)
{
    return file_view_damaged(&canonical->file, error,
                             "run %" PRIu64 ", partition %u, row %" PRIu64 " of /log (turn %" PRId64
                             "): %s",
                             stored->run, stored->partition, at, turn, error->text);
}

orr_status row_read(RunReader *reader, const Schema *schema, const StoredPartition *stored,
                    uint64_t at, NamedRow *named, Error *error)
{
    LogRow row = run_reader_row(reader, at);
    TRY(cursor_status(&reader->log, error));
    if (row_name(schema, row, named))
        return ORR_OK;
    error_format(error, "/schema has no kind %u of machine %u with slot %u", row.kind, row.machine,
                 row.slot);
    (void)row_blame(reader->canonical, stored, at, row.turn, error);
    return ORR_DAMAGED;
}

static bool same_name(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) == 0 : first == second;
}

bool row_equals(const NamedRow *first, const NamedRow *second)
{
    const LogRow *a = &first->raw;
    const LogRow *b = &second->raw;
    return a->turn == b->turn && a->kind == b->kind && a->entity == b->entity &&
           a->value == b->value && (Value){.f = a->real}.i == (Value){.f = b->real}.i &&
           first->reading == second->reading && same_name(first->machine, second->machine) &&
           (first->slot ? same_name(first->slot, second->slot) : a->slot == b->slot) &&
           same_name(first->value_machine, second->value_machine);
}

static void append_value(Phrase *phrase, const NamedRow *named)
{
    uint8_t kind = named->raw.kind;
    phrase_append(phrase, " %s ", kind > ROW_EVENT ? "from" : kind == ROW_LIST_REMOVE ? "at" : "=");
    if (named->value_machine && named->value.i != -1)
        phrase_append(phrase, "%s ", named->value_machine);
    phrase_append(phrase, "%s", value_phrase(named->reading, named->value).text);
}

/* What a kind does not use is 0, so only a damaged row shows these. */
static void append_strays(Phrase *phrase, const NamedRow *named)
{
    const LogRow *row = &named->raw;
    bool is_float = named->reading == READING_FLOAT;
    if (!named->slot && row->slot != 0)
        phrase_append(phrase, " (stray slot %u)", row->slot);
    if ((is_float || named->reading == READING_ABSENT) && row->value != 0)
        phrase_append(phrase, " (stray value %" PRId64 ")", row->value);
    if (!is_float && (Value){.f = row->real}.i != 0)
        phrase_append(phrase, " (stray real %s)",
                      value_phrase(READING_FLOAT, (Value){.f = row->real}).text);
}

Phrase row_phrase(const Schema *schema, LogRow row)
{
    Phrase phrase = phrase_of("turn %" PRId64 ", ", row.turn);
    NamedRow named;
    if (!row_name(schema, row, &named)) {
        phrase_append(&phrase, "unknown kind %u of machine %u with slot %u", row.kind, row.machine,
                      row.slot);
        return phrase;
    }
    phrase_append(&phrase, "%s %" PRId64 ": %s", named.machine, row.entity, named.kind);
    if (named.slot)
        phrase_append(&phrase, " %s", named.slot);
    if (named.reading != READING_ABSENT)
        append_value(&phrase, &named);
    append_strays(&phrase, &named);
    return phrase;
}
