#include "compile/entity_keys.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

orr_status add_key(Checker *c, KeyIndex *index, Key key)
{
    if (index->is_text)
        key.text = arena_text(&c->scratch, key.text, strlen(key.text));
    bool fits = (!index->is_text || key.text) && key_index_add(index, key, &c->scratch);
    return fits ? ORR_OK : error_no_memory(c->error);
}

static bool keys_are_ids(const KeyIndex *index)
{
    for (size_t id = 0; id < index->count; id++)
        if (index->is_text || index->keys[id].number != (int64_t)id)
            return false;
    return true;
}

orr_status keep_keys(Checker *c, uint32_t machine)
{
    KeyIndex *index = &c->entity_names[machine].keys;
    if (keys_are_ids(index)) {
        *index = (KeyIndex){0};
        return ORR_OK;
    }
    int64_t *numbers = NULL;
    const char **texts = NULL;
    TRY(index->is_text ? MODEL_NEW(c, texts, index->count) : MODEL_NEW(c, numbers, index->count));
    for (size_t id = 0; id < index->count; id++) {
        if (texts)
            TRY(checker_copy_text(c, index->keys[id].text, &texts[id]));
        else
            numbers[id] = index->keys[id].number;
    }
    c->populations[machine].keys = (EntityKeys){index->count, numbers, texts};
    return ORR_OK;
}

static orr_status refuse_key(Checker *c, const CsvTable *table, size_t column, uint32_t machine)
{
    const Source *from = c->entity_names[machine].from.source;
    return refuse(c, csv_table_position(table, column), "no %s has the key '%.80s' in %s%s",
                  c->machines[machine].name, csv_table_text(table, column),
                  from ? from->path : "its edge files",
                  csv_table_has_header(table)
                      ? ""
                      : "; if this line is a header, write 'rename: {source: ..., target: ...}'");
}

/* Follows the words "count from 0". */
static Phrase id_advice(const Checker *c, EntityCell cell, uint32_t machine)
{
    const EntityNames *names = &c->entity_names[machine];
    const Population *population = &c->populations[machine];
    if (names->from.source)
        return phrase_of(" to %zu; if this is a key, name its column in %s, as in 'from: {file: "
                         "..., key: \"%s\"}'",
                         population->row_count - 1, names->from.source->path,
                         names->numbering ? names->numbering : "...");
    if (population->from_file)
        return phrase_of(" to %zu", population->row_count - 1);
    if (cell == CELL_EDGE_END)
        return phrase_of("; for an entity for each node of an edge file, leave 'count' out");
    return phrase_of(
        "; if this is a key, give %s a file with a row for each key, as in 'from: {file: "
        "..., key: ...}'",
        c->machines[machine].name);
}

static orr_status refuse_id(Checker *c, const CsvTable *table, size_t column, EntityCell cell,
                            uint32_t machine)
{
    const EntityNames *names = &c->entity_names[machine];
    const Population *population = &c->populations[machine];
    if (names->from.source && population->row_count == 0)
        return refuse(c, csv_table_position(table, column), "'%.80s' is no %s, as %s has no rows",
                      csv_table_text(table, column), c->machines[machine].name,
                      names->from.source->path);
    return refuse(c, csv_table_position(table, column),
                  "'%.80s' is no entity's id: those of %s count from 0%s",
                  csv_table_text(table, column), c->machines[machine].name,
                  id_advice(c, cell, machine).text);
}

/* Whether the cell is a whole number. It is read through the table, which weighs its mark. */
static bool read_whole_number(CsvTable *table, size_t column, Value *number)
{
    Error unused;
    return csv_table_value(table, column, SCALAR_INT, number, &unused) == ORR_OK;
}

static orr_status read_id(Checker *c, CsvTable *table, size_t column, EntityCell cell,
                          uint32_t machine, Value *id)
{
    EntityNames *names = &c->entity_names[machine];
    const Population *population = &c->populations[machine];
    int64_t most = population->from_file ? (int64_t)population->row_count - 1 : INT32_MAX;
    if (!read_whole_number(table, column, id) || id->i < 0 || id->i > most)
        return refuse_id(c, table, column, cell, machine);
    if (names->numbering && !names->first_use.source)
        names->first_use = csv_table_position(table, column);
    names->id_zero_used |= id->i == 0;
    return ORR_OK;
}

orr_status read_entity(Checker *c, CsvTable *table, size_t column, EntityCell cell,
                       uint32_t machine, Value *id, bool *present)
{
    const KeyIndex *index = &c->entity_names[machine].keys;
    const char *text = csv_table_text(table, column);
    int64_t found = index->is_text ? key_index_find(index, (Key){.text = text}) : -1;
    *present = found >= 0 || !csv_is_missing(text);
    if (!*present)
        return ORR_OK;
    id->i = found;
    if (found >= 0 || strcasecmp(text, "none") == 0)
        return ORR_OK;
    if (index->count == 0)
        return read_id(c, table, column, cell, machine, id);
    Value number;
    if (!index->is_text && read_whole_number(table, column, &number))
        id->i = key_index_find(index, (Key){number.i});
    return id->i >= 0 ? ORR_OK : refuse_key(c, table, column, machine);
}

orr_status check_ids_used(Checker *c, uint32_t machine)
{
    EntityNames *names = &c->entity_names[machine];
    Position at = names->first_use;
    bool are_ids = names->counts_from_one && names->id_zero_used;
    names->first_use = (Position){0};
    names->id_zero_used = false;
    if (!at.source || are_ids)
        return ORR_OK;
    return checker_warn(c, at,
                        "this is read as an id of %s, and ids count the rows from 0, but the first "
                        "column of %s numbers them %s; if those numbers are meant, write 'from: "
                        "{file: ..., key: \"%s\"}'",
                        c->machines[machine].name, names->from.source->path,
                        names->counts_from_one ? "from 1" : "otherwise", names->numbering);
}
