#include "compile/data_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/hash.h"
#include "compile/entity_keys.h"
#include "compile/enum.h"
#include "compile/numeric_dates.h"
#include "compile/params.h"
#include "input/date.h"

orr_status data_file_load(Checker *c, const YamlNode *node, const char *what, bool takes_key,
                          CsvFile *file)
{
    TRY(csv_file_options(node, what, takes_key, file, c->error));
    TRY(read_named_file(c, file->path, &file->source));
    c->model->data_hash = hash_bytes(c->model->data_hash, file->source->text, file->source->size);
    return csv_file_decode(file, &c->scratch, c->error);
}

orr_status data_file_read(Checker *c, const CsvFile *file, CsvRequest request, TableReader reader,
                          void *context)
{
    CsvTable *table;
    const CsvWarning *warnings;
    request.as_first_release = c->model->revision == REVISION_1;
    TRY(csv_table_open(file, request, &table, c->error));
    orr_status status = reader(c, table, context);
    for (size_t i = 0; i < csv_table_warnings(table, &warnings) && status == ORR_OK; i++)
        status = checker_warn(c, warnings[i].at, "%s", warnings[i].text.text);
    if (status == ORR_OK)
        status = check_numeric_dates(c, table, &request);
    csv_table_close(table);
    return status;
}

CsvColumn data_column(const Checker *c, const char *name, Type type)
{
    if (type.kind == TYPE_ENTITY || type.kind == TYPE_STATE)
        return (CsvColumn){name, .content = type.kind == TYPE_ENTITY ? CSV_KEYS : CSV_LABELS};
    if (type.kind != TYPE_ENUM)
        return (CsvColumn){name, .content = CSV_NUMBERS};
    const Enum *enumeration = &c->model->schema.enums[type.enumeration];
    for (uint32_t i = 0; i < enumeration->label_count; i++)
        if (strchr("#%", enumeration->labels[i][0]))
            return (CsvColumn){name, .content = CSV_KEYS};
    return (CsvColumn){name, .content = CSV_LABELS};
}

/* A state's name may be in another letter case, as a column's may, unless it then fits two
 * states. */
static int64_t find_state(const Checker *c, uint32_t machine, const char *text)
{
    const Symbol *exact = symbols_find(&c->symbols, NAMESPACE_MEMBER, machine, text);
    if (exact && exact->kind == SYMBOL_STATE_NAME)
        return exact->index;
    const Machine *owner = &c->machines[machine];
    int64_t found = -1, fits = 0;
    for (uint32_t i = owner->first_state; i < owner->first_state + owner->state_count; i++) {
        if (strcasecmp(text, c->states.items[i].name) == 0) {
            found = i;
            fits++;
        }
    }
    return fits == 1 ? found : -1;
}

/* Where labels are codes, such as 1 and 2, programs write them back as 1.0 or 01. */
static int64_t find_label(const Enum *enumeration, const char *text)
{
    int64_t found = enum_find(enumeration, text);
    Value code;
    if (found >= 0 || scalar_parse(text, SCALAR_INT, &code))
        return found;
    return enum_find(enumeration, phrase_of("%" PRId64, code.i).text);
}

/* Sets `found` to the state or the label that the text spells, or to -1. A spelling is searched for
 * once, so a file's rows take the same time however many labels there are. */
static orr_status look_up_spelling(Checker *c, Type type, const char *text, int64_t *found)
{
    bool is_state = type.kind == TYPE_STATE;
    uint32_t owner = is_state ? type.machine : SCHEMA_MAX_NAMES + type.enumeration;
    const Symbol *seen = symbols_find(&c->symbols, NAMESPACE_SPELLING, owner, text);
    if (seen) {
        *found = seen->index == NO_INDEX ? -1 : (int64_t)seen->index;
        return ORR_OK;
    }
    *found = is_state ? find_state(c, type.machine, text)
                      : find_label(&c->model->schema.enums[type.enumeration], text);
    Symbol spelling = {NAMESPACE_SPELLING, owner, arena_text(&c->scratch, text, strlen(text)),
                       .index = *found < 0 ? NO_INDEX : (uint32_t)*found};
    return spelling.name ? symbols_add(&c->symbols, spelling, c->error) : error_no_memory(c->error);
}

/* NA is a label like any other where there is one so named. */
static orr_status read_word(Checker *c, CsvTable *table, size_t column, Type type, Value *value,
                            bool *present)
{
    const char *text = csv_table_text(table, column);
    int64_t found;
    TRY(look_up_spelling(c, type, text, &found));
    *present = found >= 0;
    if (*present)
        value->i = found;
    if (*present || csv_is_missing(text))
        return ORR_OK;
    Position at = csv_table_position(table, column);
    return type.kind == TYPE_STATE ? refuse_unknown_state(c, type.machine, text, at)
                                   : check_label(c, type.enumeration, text, at, &(const Expr *){0});
}

/* As 31/03/2024, 3.31.24, 2024-3-31, 31-Mar-2024 or March 31, 2024. */
static bool resembles_date(const char *text)
{
    static const char *const MONTHS[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    static const char DIGITS[] = "0123456789";
    for (size_t i = 0; i < LENGTH_OF(MONTHS); i++)
        if (strcasestr(text, MONTHS[i]) && strpbrk(text, DIGITS))
            return true;
    const char *mark = text + strspn(text, DIGITS);
    if (mark == text || !*mark || !strchr("/.-", *mark))
        return false;
    size_t middle = strspn(mark + 1, DIGITS);
    return (middle == 1 || middle == 2) && mark[1 + middle] == *mark &&
           isdigit((unsigned char)mark[2 + middle]);
}

/* A time of day alone is on the day of `start`. */
static bool parse_moment(const TimeScale *scale, const char *text, double *seconds)
{
    Phrase dated = phrase_of("%.10sT%s", scale->start ? scale->start : "1970-01-01", text);
    return date_parse_cell(text, seconds) || date_parse_cell(dated.text, seconds);
}

/* For a cell that is no number. Unless it is a date, the error that says so stands. */
static orr_status read_date(Checker *c, CsvTable *table, size_t column, TypeKind kind, Value *value)
{
    const TimeScale *scale = &c->model->time;
    const char *text = csv_table_text(table, column);
    double seconds;
    if (!parse_moment(scale, text, &seconds))
        return !resembles_date(text)
                   ? ORR_BAD_INPUT
                   : refuse(c, csv_table_position(table, column),
                            "'%.80s' is not a date in ISO 8601; write dates as 2024-03-31 or "
                            "2024-03-31T14:05, whose day and month cannot be confused",
                            text);
    if (!scale->start)
        return refuse(c, csv_table_position(table, column),
                      "'%s' is a date or a time; to read it as the time since a start, give the "
                      "scenario 'time: {unit: day, start: DATE, ...}'",
                      text);
    double since = (seconds - scale->start_seconds) / scale->unit_seconds;
    if (kind == TYPE_INT && since != floor(since))
        return refuse(c, csv_table_position(table, column),
                      "'%s' is not a whole number of %ss after the start; read it as a float", text,
                      scale->unit);
    *value = kind == TYPE_INT ? (Value){.i = (int64_t)since} : (Value){.f = since};
    return ORR_OK;
}

static orr_status read_number(Checker *c, CsvTable *table, size_t column, TypeKind kind,
                              Value *value)
{
    /* A column of dates must not pay for a message in each row. */
    const char *text = csv_table_text(table, column);
    if (kind != TYPE_BOOL && c->model->time.start && strpbrk(text + 1, ":-/") &&
        parse_moment(&c->model->time, text, &(double){0}))
        return read_date(c, table, column, kind, value);
    orr_status status = csv_table_value(table, column, (ScalarKind)kind, value, c->error);
    return status == ORR_BAD_INPUT && kind != TYPE_BOOL ? read_date(c, table, column, kind, value)
                                                        : status;
}

orr_status read_cell(Checker *c, CsvTable *table, size_t column, Type type, Value *value,
                     bool *present)
{
    if (type.kind == TYPE_ENTITY)
        return read_entity(c, table, column, CELL_REFERENCE, type.machine, value, present);
    if (type.kind == TYPE_STATE || type.kind == TYPE_ENUM)
        return read_word(c, table, column, type, value, present);
    *present = !csv_is_missing(csv_table_text(table, column));
    return *present ? read_number(c, table, column, type.kind, value) : ORR_OK;
}

orr_status read_field_cell(Checker *c, CsvTable *table, size_t column, const char *name, Type type,
                           Value *value, bool *present)
{
    orr_status status = read_cell(c, table, column, type, value, present);
    if (status == ORR_BAD_INPUT && type.kind == TYPE_INT &&
        csv_table_value(table, column, SCALAR_FLOAT, &(Value){0}, &(Error){""}) == ORR_OK)
        return refuse(c, csv_table_position(table, column),
                      "%s does not fit '%s', which is an int like its initial value in the "
                      "scenario; for a float, write that as `1.0` and not `1`",
                      csv_table_text(table, column), name);
    return status;
}
