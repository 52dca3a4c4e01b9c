#include "replay/row.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

orr_status row_locate_error(const Canonical *canonical, const StoredPartition *stored, uint64_t at,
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
    assert((stored->start <= at && at < stored->end) ||
           (stored->trunk_start <= at && at < stored->trunk_end));
    LogRow row = run_reader_row(reader, at);
    TRY(cursor_status(&reader->log, error));
    if (row_name(schema, row, named))
        return ORR_OK;
    error_format(error, "/schema has no kind %u of machine %u with slot %u", row.kind, row.machine,
                 row.slot);
    (void)row_locate_error(reader->canonical, stored, at, row.turn, error);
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
           (first->label ? same_name(first->label, second->label) : a->value == b->value) &&
           (Value){.f = a->real}.i == (Value){.f = b->real}.i &&
           first->show_as == second->show_as && same_name(first->machine, second->machine) &&
           (first->slot ? same_name(first->slot, second->slot) : a->slot == b->slot) &&
           same_name(first->network, second->network) &&
           same_name(first->value_machine, second->value_machine);
}

static void append_value(Phrase *phrase, const NamedRow *named)
{
    uint8_t kind = named->raw.kind;
    if (kind == ROW_LINK_FIELD)
        phrase_append(phrase, " of %s to %" PRId64, named->network, named->other);
    if (row_has_position(kind))
        phrase_append(phrase, "[%.17g]", named->position);
    phrase_append(phrase, " %s ",
                  !row_changes_entity(kind)                ? "from"
                  : kind == ROW_LINK || kind == ROW_UNLINK ? "to"
                  : kind == ROW_LIST_REMOVE                ? "at"
                                                           : "=");
    if (named->value_machine && named->value.i != -1)
        phrase_append(phrase, "%s ", named->value_machine);
    phrase_append(phrase, "%s",
                  named->label ? named->label : value_phrase(named->show_as, named->value).text);
}

/* The cells that a kind of row does not use are 0, so this appends something only for a damaged
 * row. */
static void append_unused_cells(Phrase *phrase, const NamedRow *named)
{
    const LogRow *row = &named->raw;
    bool is_float = named->show_as == SHOW_AS_FLOAT;
    if (row_has_position(row->kind) || row->kind == ROW_LINK_FIELD)
        return;
    if (!named->slot && row->slot != 0)
        phrase_append(phrase, " (stray slot %u)", row->slot);
    if ((is_float || named->show_as == SHOW_AS_ABSENT) && row->value != 0)
        phrase_append(phrase, " (stray value %" PRId64 ")", row->value);
    if (!is_float && (Value){.f = row->real}.i != 0)
        phrase_append(phrase, " (stray real %s)",
                      value_phrase(SHOW_AS_FLOAT, (Value){.f = row->real}).text);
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
    if (named.show_as != SHOW_AS_ABSENT)
        append_value(&phrase, &named);
    append_unused_cells(&phrase, &named);
    return phrase;
}
