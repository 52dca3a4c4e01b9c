#include "cli/entities.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/entity_links.h"
#include "cli/output_format.h"
#include "cli/report.h"
#include "replay/state.h"

typedef enum FieldGroup { GROUP_FIELDS, GROUP_REFERENCES, GROUP_LISTS } FieldGroup;

_Static_assert(GROUP_FIELDS == 0 && GROUP_REFERENCES == 1 && GROUP_LISTS == 2,
               "the groups index their JSON keys, and are printed in this order");

static FieldGroup group_of(const Field *field)
{
    if (field->kind == FIELD_LIST)
        return GROUP_LISTS;
    return field->type.kind == TYPE_ENTITY ? GROUP_REFERENCES : GROUP_FIELDS;
}

static void print_value(const Schema *names, Type type, Value value)
{
    output_print_labelled(OUTPUT_JSON, label_of(names, type, value), show_as_of(type.kind), value);
}

static void print_list(const Schema *names, const World *world, uint32_t list, int64_t id)
{
    uint32_t length = world_length_of(world, list, id);
    putchar('[');
    for (uint32_t i = 0; i < length; i++) {
        if (i > 0)
            putchar(',');
        print_value(names, names->fields[list].type, world_element_of(world, list, id, i));
    }
    putchar(']');
}

void entities_print_field(const Schema *names, const World *world, uint32_t field, int64_t id)
{
    if (names->fields[field].kind == FIELD_LIST)
        print_list(names, world, field, id);
    else
        print_value(names, names->fields[field].type, world_field_of(world, field, id));
}

static void print_group(const Schema *names, const World *world, const Machine *machine, int64_t id,
                        FieldGroup group)
{
    static const char *const KEYS[] = {"fields", "references", "lists"};
    const char *comma = "";
    printf(",\"%s\":{", KEYS[group]);
    for (uint32_t i = machine->first_field; i < machine->first_field + machine->field_count; i++) {
        const Field *field = &names->fields[i];
        if (group_of(field) != group)
            continue;
        printf("%s%s:", comma, field->name);
        comma = ",";
        entities_print_field(names, world, i, id);
    }
    putchar('}');
}

typedef struct EntityPrinter {
    Schema names; /* quoted */
    KeyReader keys;
} EntityPrinter;

static orr_status print_entity(const EntityPrinter *printer, const Snapshot *snapshot,
                               uint32_t machine, int64_t id, Error *error)
{
    const Schema *names = &printer->names;
    const World *world = snapshot->world;
    printf("{\"run\":%" PRIu64 ",\"turn\":%" PRId64 ",\"machine\":%s,\"id\":%" PRId64,
           snapshot->run, snapshot->turn, names->machines[machine].name, id);
    StoredKey key = key_reader_find(&printer->keys, machine, id);
    if (key.exists) {
        (void)fputs(",\"key\":", stdout);
        TRY(output_print_key(OUTPUT_JSON, key, error));
    }
    printf(",\"state\":%s,\"next_wake\":", names->states[world_state_of(world, machine, id)].name);
    int64_t wake = world_wake_of(world, machine, id);
    output_print_value(OUTPUT_JSON, wake == TURN_FOREVER ? SHOW_AS_ABSENT : SHOW_AS_INT,
                       (Value){.i = wake});
    for (FieldGroup group = GROUP_FIELDS; group <= GROUP_LISTS; group++)
        print_group(names, world, &names->machines[machine], id, group);
    entity_links_print(names, snapshot, machine, id);
    puts("}");
    return ORR_OK;
}

static orr_status print_snapshot(const void *context, const Snapshot *snapshot, Error *error)
{
    const EntityPrinter *printer = context;
    const Schema *names = &printer->names;
    for (uint32_t machine = 0; machine < names->machine_count; machine++) {
        if (names->machines[machine].partition != snapshot->partition)
            continue;
        for (int64_t id = world_next_id(snapshot->world, machine, 0); id >= 0;
             id = world_next_id(snapshot->world, machine, id + 1))
            TRY(print_entity(printer, snapshot, machine, id, error));
    }
    return ORR_OK;
}

orr_status entities_check_turn(const Canonical *canonical, RunRows rows, int64_t turn, Error *error)
{
    Cursor runs = {.table = &canonical->runs};
    uint64_t short_runs = 0;
    int64_t last = 0;
    for (uint64_t row = rows.first; row < rows.end && runs.status == ORR_OK; row++) {
        int64_t turns = cursor_int(&runs, RUNS_TURNS, row);
        short_runs += turns < turn;
        last = turns > last ? turns : last;
    }
    cursor_free(&runs);
    TRY(cursor_status(&runs, error));
    if (turn > last)
        return error_set(error, ORR_BAD_INPUT,
                         "there is no turn %" PRId64 ": the last is turn %" PRId64, turn, last);
    if (short_runs > 0)
        report_warning("runs left out because they end before turn %" PRId64 ": %" PRIu64, turn,
                       short_runs);
    return ORR_OK;
}

static orr_status print_runs(Replayer *replayer, const Experiment *experiment,
                             EntityPrinter *printer, RunRows rows, int64_t turn, Error *error)
{
    for (uint64_t row = rows.first; row < rows.end && !ferror(stdout); row++) {
        StoredRun run;
        TRY(run_reader_run(&replayer->reader, row, &run, error));
        int64_t shown = turn < 0 ? run.turns : turn;
        if (run.failed && shown == run.turns)
            report_warning("run %" PRIu64 " failed during turn %" PRId64
                           "; its entities are shown as it left them",
                           run.run.index, shown);
        TRY(key_reader_select(&printer->keys, run.run.index, error));
        if (shown <= run.turns)
            TRY(state_visit(replayer, experiment, row, shown, print_snapshot, printer, error));
    }
    return ORR_OK;
}

orr_status entities_print(const Canonical *canonical, const Experiment *experiment, RunRows rows,
                          int64_t turn, Error *error)
{
    Arena arena = {0};
    /* A world is safe to read only by the schema that it was made with. */
    const Schema *schema =
        canonical->log_level == LOG_NONE ? &experiment->model->schema : &canonical->schema;
    EntityPrinter printer = {.keys.canonical = canonical};
    Replayer replayer;
    orr_status status = replayer_init(&replayer, canonical, error);
    if (status == ORR_OK)
        status = output_quote_schema(schema, OUTPUT_JSON, &arena, &printer.names, error);
    if (status == ORR_OK)
        status = print_runs(&replayer, experiment, &printer, rows, turn, error);
    replayer_free(&replayer);
    key_reader_free(&printer.keys);
    arena_free(&arena);
    return status;
}
