#include "cli/columns.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli/array_writer.h"
#include "cli/column_printer.h"
#include "cli/entities.h"
#include "cli/output_format.h"
#include "cli/report.h"
#include "codegen/native.h"
#include "input/suggest.h"
#include "model/network.h"
#include "model/settings.h"

typedef struct Tabulation {
    const Experiment *experiment;
    const ColumnsRequest *request;
    ARRAY(int64_t) turns; /* rising, with no repeats */
    const Schema *schema;
    uint32_t partition;
    ColumnPrinter printer;
    Replayer replayer;
    Value *settings;
    Native *native;
    bool tried_native;
    Arena arena;
} Tabulation;

static int compare_turns(const void *first, const void *second)
{
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static orr_status read_list(Tabulation *table, const char *list, Error *error)
{
    for (const char *at = list;; at++) {
        char *end;
        at += strspn(at, " ");
        int64_t turn = strtoll(at, &end, 10);
        if (!isdigit((unsigned char)*at) || (*end && *end != ','))
            return error_set(error, ORR_BAD_INPUT,
                             "--turns takes turns with commas between, as in 0,10,20; not '%.80s'",
                             list);
        if (!array_push(&table->turns, turn))
            return error_no_memory(error);
        at = end;
        if (!*at)
            return ORR_OK;
    }
}

static orr_status read_turns(Tabulation *table, Error *error)
{
    const ColumnsRequest *request = table->request;
    if (request->turn >= 0 && !array_push(&table->turns, request->turn))
        return error_no_memory(error);
    for (size_t i = 0; i < request->turns.count; i++)
        TRY(read_list(table, request->turns.items[i], error));
    if (table->turns.count == 0)
        return ORR_OK;
    int64_t *turns = table->turns.items;
    qsort(turns, table->turns.count, sizeof *turns, compare_turns);
    size_t kept = 1;
    for (size_t i = 1; i < table->turns.count; i++)
        if (turns[i] != turns[kept - 1])
            turns[kept++] = turns[i];
    table->turns.count = kept;
    return ORR_OK;
}

static orr_status find_name(const void *items, uint32_t count, size_t item_size, const char *what,
                            const char *name, uint32_t *number, Error *error)
{
    Suggestion suggestion = {.typed = name};
    for (*number = 0; *number < count; ++*number) {
        if (strcmp(name_at(items, item_size, *number), name) == 0)
            return ORR_OK;
        suggestion_offer(&suggestion, name_at(items, item_size, *number));
    }
    return error_set(error, ORR_BAD_INPUT, "unknown %s '%.80s'%s", what, name,
                     count > 0 ? suggestion_text(&suggestion) : "; the scenario has none");
}

static orr_status find_subject(Tabulation *table, const Schema *schema, Error *error)
{
    const ColumnsRequest *request = table->request;
    uint32_t *number = &table->printer.number;
    if (request->arrays)
        return ORR_OK;
    if (request->machine) {
        TRY(find_name(schema->machines, schema->machine_count, sizeof(Machine), "machine",
                      request->machine, number, error));
        table->partition = schema->machines[*number].partition;
        return ORR_OK;
    }
    TRY(find_name(schema->networks, schema->network_count, sizeof(Network), "network",
                  request->network, number, error));
    table->partition = network_partition(schema, *number);
    if (!table->experiment && !network_changes(schema, *number))
        return error_set(error, ORR_BAD_INPUT, "'%s' never changes, so only the inputs have it",
                         request->network);
    return ORR_OK;
}

static orr_status find_settings(Tabulation *table, uint64_t index, Error *error)
{
    Run run = experiment_run(table->experiment, index, table->replayer.params);
    TRY(experiment_expect_run(table->experiment, run, table->replayer.params, error));
    return engine_settings(run.variant->model, table->replayer.params, table->settings, error);
}

static orr_status measure_grid(Tabulation *table, uint64_t index, Error *error)
{
    const Experiment *experiment = table->experiment;
    if (!experiment || !table->request->machine)
        return ORR_OK;
    const Topology *grid = &experiment->model->populations[table->printer.number].topology;
    if (grid->kind != TOPOLOGY_GRID)
        return ORR_OK;
    TRY(find_settings(table, index, error));
    const SettingId sides[] = {grid->width, grid->height, grid->depth};
    for (size_t axis = 0; axis < LENGTH_OF(sides); axis++)
        table->printer.grid[axis] = settings_int(table->settings, sides[axis], 0);
    return ORR_OK;
}

static orr_status write_arrays(Tabulation *table, uint64_t row, uint64_t index, TurnList turns,
                               Error *error)
{
    const Experiment *experiment = table->experiment;
    if (experiment)
        TRY(find_settings(table, index, error));
    ArrayWriter writer = {table->schema, experiment ? experiment->model : NULL, table->settings,
                          turns.items[0]};
    for (uint32_t i = 0; i < table->replayer.reader.canonical->partition_count; i++)
        TRY(state_visit_turns(&table->replayer, experiment, row, i, turns, array_writer_visit,
                              &writer, error));
    return ORR_OK;
}

static bool never(const void *context)
{
    (void)context;
    return false;
}

/* A run with no log is executed as native code, if that is cached or would repay its compile. With
 * no compiler, the interpreter serves. */
static void choose_backend(Tabulation *table, const StoredRun *run, int64_t last_turn)
{
    if (table->tried_native || table->replayer.reader.canonical->log_level != LOG_NONE)
        return;
    assert(table->experiment);
    table->tried_native = true;
    const Model *model = table->experiment->model;
    double share = (double)(last_turn + 1) / (double)(run->turns + 1);
    NativeRequest request = {model, LOG_NONE, false, cc_instructions_here()};
    bool is_wanted = native_is_worthwhile(model, share * (double)counters_work(&run->counters)) ||
                     native_is_cached(&request);
    Error ignored;
    if (is_wanted &&
        native_new(&request, (Patience){never, NULL}, &table->native, &ignored) == ORR_OK)
        table->replayer.backend = native_backend(table->native);
}

static orr_status print_run(Tabulation *table, uint64_t row, Error *error)
{
    const Canonical *canonical = table->replayer.reader.canonical;
    StoredRun run;
    TRY(run_reader_run(&table->replayer.reader, row, &run, error));
    if (table->experiment && run.run.index >= table->experiment->run_count)
        return file_view_damaged(&canonical->file, error, "the job in /inputs has no run %" PRIu64,
                                 run.run.index);
    TurnList turns = table->turns.count > 0 ? (TurnList){table->turns.items, table->turns.count}
                                            : (TurnList){&run.turns, 1};
    while (turns.count > 0 && turns.items[turns.count - 1] > run.turns)
        turns.count--;
    if (run.failed && turns.count > 0 && turns.items[turns.count - 1] == run.turns) {
        /* A turn that was cut off might never end if it were executed again. */
        bool is_lost = run.cutoff != CUTOFF_NONE && canonical->log_level == LOG_NONE;
        turns.count -= is_lost;
        report_warning("run %" PRIu64 " failed during turn %" PRId64 ", which is %s", run.run.index,
                       run.turns, is_lost ? "left out" : "shown as the failure left it");
    }
    if (turns.count > 0)
        choose_backend(table, &run, turns.items[turns.count - 1]);
    if (table->request->arrays)
        return write_arrays(table, row, run.run.index, turns, error);
    TRY(measure_grid(table, run.run.index, error));
    return state_visit_turns(&table->replayer, table->experiment, row, table->partition, turns,
                             table->request->machine ? column_printer_entities
                                                     : column_printer_links,
                             &table->printer, error);
}

static orr_status print_runs(Tabulation *table, const Canonical *canonical, RunRows rows,
                             Error *error)
{
    const Model *model = table->experiment ? table->experiment->model : NULL;
    /* A world is safe to read only by the schema that it was made with. */
    const Schema *schema =
        model && canonical->log_level == LOG_NONE ? &model->schema : &canonical->schema;
    table->schema = schema;
    TRY(replayer_init(&table->replayer, canonical, error));
    TRY(find_subject(table, schema, error));
    TRY(read_turns(table, error));
    if (table->turns.count > 0)
        TRY(entities_check_turn(canonical, rows, table->turns.items[table->turns.count - 1],
                                error));
    TRY(output_quote_schema(schema, OUTPUT_JSON, &table->arena, &table->printer.names, error));
    table->settings = ARENA_NEW(&table->arena, Value, model ? model->setting_count : 0);
    if (!table->settings)
        return error_no_memory(error);
    for (uint64_t row = rows.first; row < rows.end && !ferror(stdout); row++)
        TRY(print_run(table, row, error));
    return ORR_OK;
}

orr_status columns_print(const Canonical *canonical, const Experiment *experiment, RunRows rows,
                         const ColumnsRequest *request, Error *error)
{
    Tabulation table = {.experiment = experiment, .request = request};
    orr_status status = print_runs(&table, canonical, rows, error);
    replayer_free(&table.replayer);
    native_free(table.native);
    array_free(&table.turns);
    arena_free(&table.arena);
    return status;
}
