/* orrery log: a log's rows, filtered, with names for numbers. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/nearest.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/output_format.h"
#include "cli/report.h"
#include "cli/time_option.h"
#include "job/job_file.h"
#include "replay/select.h"

_Static_assert(OUTPUT_CSV == 0 && OUTPUT_JSON == 1, "the order of --format csv|jsonl");

typedef struct LogRequest {
    int64_t run;
    WordList kinds, machines;
    RowFilter filter;
    TimeOption from, to;
    int format;
    KeyReader keys;
    const Schema *names;
} LogRequest;

static void print_csv(const StoredPartition *stored, const NamedRow *row)
{
    printf("%" PRIu64 ",%u,%" PRId64 ",%s,%s,%" PRId64 ",%s,", stored->run, stored->partition,
           row->raw.turn, row->kind, row->machine, row->raw.entity, row->slot ? row->slot : "");
    output_print_labelled(OUTPUT_CSV, row->label, row->show_as, row->value);
    printf(",%s", row->value_machine ? row->value_machine : "");
}

static void print_json(const StoredPartition *stored, const NamedRow *row)
{
    printf("{\"run\":%" PRIu64 ",\"partition\":%u,\"turn\":%" PRId64
           ",\"kind\":\"%s\",\"machine\":%s,\"entity\":%" PRId64 ",\"slot\":%s,\"value\":",
           stored->run, stored->partition, row->raw.turn, row->kind, row->machine, row->raw.entity,
           row->slot ? row->slot : "null");
    output_print_labelled(OUTPUT_JSON, row->label, row->show_as, row->value);
    printf(",\"value_machine\":%s", row->value_machine ? row->value_machine : "null");
}

/* A list's name with the element's position, as in queue[2], inside any quotes that the name has.
 */
static Phrase element_phrase(const NamedRow *row, int format)
{
    int quotes = format == OUTPUT_JSON;
    return phrase_of("%.*s[%.0f]%.*s", (int)strlen(row->slot) - quotes, row->slot, row->position,
                     quotes, "\"");
}

/* A link's field with its network and its far end, as in roads[3].km, in the same way. */
static Phrase link_field_phrase(const NamedRow *row, int format)
{
    int quotes = format == OUTPUT_JSON;
    return phrase_of("%.*s[%" PRId64 "].%s", (int)strlen(row->network) - quotes, row->network,
                     row->other, row->slot + quotes);
}

static StoredKey key_of_value(const LogRequest *request, const NamedRow *row)
{
    for (uint32_t i = 0; row->value_machine && i < request->names->machine_count; i++)
        if (request->names->machines[i].name == row->value_machine)
            return key_reader_find(&request->keys, i, row->value.i);
    return (StoredKey){0};
}

static orr_status print_keys(const LogRequest *request, const NamedRow *row, Error *error)
{
    OutputFormat format = (OutputFormat)request->format;
    (void)fputs(format == OUTPUT_CSV ? "," : ",\"key\":", stdout);
    TRY(output_print_key(format, key_reader_find(&request->keys, row->raw.machine, row->raw.entity),
                         error));
    (void)fputs(format == OUTPUT_CSV ? "," : ",\"value_key\":", stdout);
    return output_print_key(format, key_of_value(request, row), error);
}

static orr_status print_row(void *context, const StoredPartition *stored, const NamedRow *row,
                            Error *error)
{
    LogRequest *request = context;
    TRY(key_reader_select(&request->keys, stored->run, error));
    NamedRow positioned;
    Phrase slot;
    if (row_has_position(row->raw.kind) || row->raw.kind == ROW_LINK_FIELD) {
        slot = (row->network ? link_field_phrase : element_phrase)(row, request->format);
        positioned = *row;
        positioned.slot = slot.text;
        row = &positioned;
    }
    if (request->format == OUTPUT_CSV)
        print_csv(stored, row);
    else
        print_json(stored, row);
    if (canonical_has_keys(request->keys.canonical))
        TRY(print_keys(request, row, error));
    puts(request->format == OUTPUT_CSV ? "" : "}");
    return ferror(stdout) ? error_system(error, "cannot write to standard output") : ORR_OK;
}

/* The names that a filter chooses among. */
typedef struct NameList {
    const char *what;
    const char *const *names;
    uint32_t count;
} NameList;

static orr_status choose_name(const NameList *list, const char *word, bool *chosen, Error *error)
{
    Nearest nearest = {.word = word};
    for (uint32_t i = 0; i < list->count; i++) {
        if (strcmp(list->names[i], word) == 0) {
            chosen[i] = true;
            return ORR_OK;
        }
        nearest_offer(&nearest, list->names[i]);
    }
    if (nearest.best)
        return error_set(error, ORR_BAD_INPUT, "there is no %s '%s'; did you mean '%s'?",
                         list->what, word, nearest.best);
    Phrase known = {""};
    for (uint32_t i = 0; i < list->count; i++)
        phrase_append(&known, "%s%s", i > 0 ? ", " : "", list->names[i]);
    return error_set(error, ORR_BAD_INPUT, "there is no %s '%s'; choose from %s", list->what, word,
                     known.text);
}

/* Each word is a name, or several with commas between. With no words, `*chosen` stays NULL. */
static orr_status choose_names(const NameList *list, const WordList *words, Arena *arena,
                               const bool **chosen, Error *error)
{
    bool *flags = ARENA_NEW(arena, bool, list->count);
    for (size_t i = 0; i < words->count; i++) {
        char *rest = arena_text(arena, words->items[i], strlen(words->items[i]));
        if (!flags || !rest)
            return error_no_memory(error);
        while (rest)
            TRY(choose_name(list, strsep(&rest, ","), flags, error));
        *chosen = flags;
    }
    return ORR_OK;
}

static orr_status resolve_filter(const Canonical *canonical, LogRequest *request, Arena *arena,
                                 Error *error)
{
    const Schema *schema = &canonical->schema;
    RowFilter *filter = &request->filter;
    const char **machines = ARENA_NEW(arena, const char *, schema->machine_count);
    if (!machines)
        return error_no_memory(error);
    for (uint32_t i = 0; i < schema->machine_count; i++)
        machines[i] = schema->machines[i].name;
    TRY(choose_names(&(NameList){"kind", ROW_KIND_NAMES, ROW_KIND_COUNT}, &request->kinds, arena,
                     &filter->kinds, error));
    TRY(choose_names(&(NameList){"machine", machines, schema->machine_count}, &request->machines,
                     arena, &filter->machines, error));
    return canonical_find_runs(canonical, request->run, &filter->runs, error);
}

static void warn_of_level(const Canonical *canonical, const bool *kinds)
{
    bool lacks_some = canonical->log_level == LOG_NONE;
    for (int kind = 0; kinds && kind < ROW_KIND_COUNT; kind++)
        lacks_some |= kinds[kind] && row_level(kind) > canonical->log_level;
    if (lacks_some)
        report_warning("'%s' was made at log level %s, so it has no such rows; `orrery replay "
                       "--rerun -o DIR` makes a full log",
                       canonical->file.path, JOB_LOG_LEVELS[canonical->log_level]);
}

static orr_status print_log(Canonical *canonical, LogRequest *request, Arena *arena, Error *error)
{
    Schema *names = ARENA_NEW(arena, Schema, 1);
    if (!names)
        return error_no_memory(error);
    TRY(time_option_resolve(&request->from, canonical, "--from-time", "--from",
                            &request->filter.from, error));
    TRY(time_option_resolve(&request->to, canonical, "--to-time", "--to", &request->filter.to,
                            error));
    TRY(resolve_filter(canonical, request, arena, error));
    TRY(output_quote_schema(&canonical->schema, (OutputFormat)request->format, arena, names,
                            error));
    warn_of_level(canonical, request->filter.kinds);
    if (request->format == OUTPUT_CSV)
        printf("run,partition,turn,kind,machine,entity,slot,value,value_machine%s\n",
               canonical_has_keys(canonical) ? ",key,value_key" : "");
    request->keys = (KeyReader){.canonical = canonical};
    request->names = names;
    orr_status status = select_rows(canonical, names, &request->filter, print_row, request, error);
    key_reader_free(&request->keys);
    return status;
}

static ExitCode show_log(const Invocation *call, LogRequest *request)
{
    if (request->filter.from > request->filter.to)
        return report_usage(call, "--from is after --to");
    if (request->to.given && request->from.time > request->to.time)
        return report_usage(call, "--from-time is after --to-time");
    Error error;
    Arena arena = {0};
    Canonical *canonical = NULL;
    orr_status status = canonical_open(call->operands[0], &canonical, &error);
    if (status == ORR_OK)
        status = print_log(canonical, request, &arena, &error);
    canonical_close(canonical);
    arena_free(&arena);
    return report_status(status, &error);
}

static ExitCode log_main(Invocation *call)
{
    LogRequest request = {.run = -1, .filter = {.entity = -1, .to = INT64_MAX}};
    const Option options[] = {
        {"--run", "N", "only this run", .integer = &request.run},
        {"--kind", "KIND", "only rows of this kind, such as state; repeats",
         .texts = &request.kinds},
        {"--machine", "NAME", "only entities of this machine; repeats", .texts = &request.machines},
        {"--entity", "ID", "only entities with this id", .integer = &request.filter.entity},
        {"--from", "TURN", "the first turn", .integer = &request.filter.from},
        {"--to", "TURN", "the last turn", .integer = &request.filter.to},
        {"--from-time", "T", "the start, in the unit of the scenario's `time`",
         .number = &request.from.time, .given = &request.from.given},
        {"--to-time", "T", "the end, in that unit", .number = &request.to.time,
         .given = &request.to.given},
        {"--format", "csv|jsonl", "how to print the rows (default csv)", .choice = &request.format},
    };
    bool parsed = options_parse(call, options, LENGTH_OF(options));
    ExitCode code = parsed ? show_log(call, &request) : call->exit_code;
    array_free(&request.kinds);
    array_free(&request.machines);
    return code;
}

const Command LOG_COMMAND = {
    .name = "log",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "print the rows of a canonical log, with their names",
    .example = "orrery log out/sir --run 3 --kind state --machine Person --from 10 --to 20",
    .main = log_main,
};
