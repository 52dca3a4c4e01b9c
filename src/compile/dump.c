/* The dump is built as jansson values, which pass a failure up. So only the top checks. */
#include "compile/dump.h"

#include <jansson.h>
#include <math.h>

#include "compile/json.h"
#include "compile/keywords.h"
#include "compile/parallel_plan.h"
#include "compile/plan.h"
#include "model/network.h"
#include "model/settings.h"
#include "model/space.h"

typedef struct Dump {
    const Model *model;
    const Value *params, *settings;
} Dump;

/* JSON has no infinity and no NaN. */
static json_t *dump_value(TypeKind type, Value value)
{
    if (type == TYPE_FLOAT)
        return isfinite(value.f) ? json_real(value.f) : json_null();
    return type == TYPE_BOOL ? json_boolean(value.i) : json_integer(value.i);
}

static json_int_t setting_or(const Dump *dump, SettingId id, int64_t otherwise)
{
    return settings_int(dump->settings, id, otherwise);
}

/* Adds a setting under its own key, if the scenario gives it. */
static json_t *put_setting(const Dump *dump, json_t *object, SettingId id, TypeKind type)
{
    if (!id)
        return object;
    return json_with(object, dump->model->settings[id - 1].name,
                     dump_value(type, dump->settings[id - 1]));
}

static json_t *dump_params(const Dump *dump)
{
    json_t *params = json_object();
    for (uint32_t i = 0; i < dump->model->param_count; i++) {
        const Param *param = &dump->model->params[i];
        Value value = dump->params[i];
        params = json_with(params, param->name,
                           param->labels ? json_string(param_label(param, value))
                                         : dump_value(param->type, value));
    }
    return params;
}

static json_t *dump_enums(const Schema *schema)
{
    json_t *enums = json_object();
    for (const Enum *each = schema->enums; each < schema->enums + schema->enum_count; each++) {
        json_t *labels = json_array();
        for (uint32_t i = 0; i < each->label_count; i++)
            labels = json_appended(labels, json_string(each->labels[i]));
        enums = json_with(enums, each->name, labels);
    }
    return enums;
}

static json_t *dump_tables(const Model *model)
{
    json_t *tables = json_object();
    for (uint32_t i = 0; i < model->table_count; i++) {
        const DataTable *table = &model->tables[i];
        tables = json_with(tables, table->name,
                           json_pack("{sI sI}", "rows", (json_int_t)table->row_count, "columns",
                                     (json_int_t)table->column_count));
    }
    return tables;
}

static json_t *dump_regime(const Model *model)
{
    const Regime *regime = &model->regime;
    return json_pack("{ss ss ss ss ss ss sb sI sI}", "clock", CLOCK_WORDS[regime->clock], "work",
                     model->work_word, "update", UPDATE_WORDS[regime->update], "delivery",
                     DELIVERY_WORDS[regime->delivery], "order", ORDER_WORDS[regime->order],
                     "wake_queue", WAKE_QUEUE_WORDS[regime->wake_queue], "batching",
                     regime->batching, "message_cascade_depth",
                     (json_int_t)regime->message_cascade_depth, "max_cascade_depth",
                     (json_int_t)regime->max_cascade_depth);
}

static json_t *dump_limits(const Limits *limits)
{
    json_t *dump = json_pack("{sI sI sI sI}", "entities", (json_int_t)limits->entities, "messages",
                             (json_int_t)limits->messages, "elements", (json_int_t)limits->elements,
                             "iterations", (json_int_t)limits->iterations);
    return limits->work == INT64_MAX ? dump : json_with(dump, "work", json_integer(limits->work));
}

static json_t *dump_topology_settings(const Dump *dump, const Topology *topology)
{
    if (topology->kind == TOPOLOGY_GRID)
        return put_setting(dump,
                           json_pack("{sI sI sb ss sI}", "width",
                                     setting_or(dump, topology->width, 0), "height",
                                     setting_or(dump, topology->height, 0), "wrap",
                                     setting_or(dump, topology->wrap, 1) != 0, "neighborhood",
                                     NEIGHBORHOOD_WORDS[topology->von_neumann], "radius",
                                     setting_or(dump, topology->radius, 1)),
                           topology->depth, TYPE_INT);
    if (topology->kind == TOPOLOGY_EDGES)
        return json_pack("{sI}", "rows", (json_int_t)topology->edge_count);
    json_t *shape = put_setting(dump, json_object(), topology->degree, TYPE_INT);
    shape = put_setting(dump, shape, topology->mean_degree, TYPE_FLOAT);
    return put_setting(dump, shape, topology->rewire, TYPE_FLOAT);
}

static json_t *dump_spaces(const Dump *dump)
{
    json_t *spaces = json_object();
    for (uint32_t i = 0; i < dump->model->space_count; i++) {
        const Space *space = &dump->model->spaces[i];
        json_t *sizes = json_array();
        for (uint32_t axis = 0; axis < space->dimensions; axis++)
            sizes =
                json_appended(sizes, dump_value(TYPE_FLOAT, dump->settings[space->size[axis] - 1]));
        json_t *object = json_with(json_object(), "size", sizes);
        spaces =
            json_with(spaces, space->name,
                      json_with(object, "wrap", json_boolean(setting_or(dump, space->wrap, 1))));
    }
    return spaces;
}

static json_t *dump_population(const Dump *dump, uint32_t machine)
{
    const Population *population = &dump->model->populations[machine];
    const Topology *topology = &population->topology;
    json_int_t count = settings_count(dump->model, dump->settings, machine);
    json_t *object = json_pack("{sI}", "count", count);
    object = put_setting(dump, object, population->max_count, TYPE_INT);
    if (topology->kind == TOPOLOGY_NONE)
        return object;
    return json_with(object, "topology",
                     json_with(json_object(), TOPOLOGY_WORDS[topology->kind - 1],
                               dump_topology_settings(dump, topology)));
}

static const char *type_name(const Schema *schema, Type type)
{
    if (type.kind == TYPE_ENUM)
        return schema->enums[type.enumeration].name;
    return type.kind == TYPE_ENTITY ? schema->machines[type.machine].name : TYPE_WORDS[type.kind];
}

static json_t *dump_fields(const Schema *schema, const Machine *machine, bool lists,
                           bool references)
{
    json_t *fields = json_object();
    for (uint32_t i = 0; i < machine->field_count; i++) {
        const Field *field = &schema->fields[machine->first_field + i];
        bool of_entities = field->type.kind == TYPE_ENTITY;
        if ((field->kind == FIELD_LIST) == lists && (lists || of_entities == references))
            fields = json_with(fields, field->name, json_string(type_name(schema, field->type)));
    }
    return fields;
}

/* Events are numbered in the order of their states, so `*event` only ever moves on. */
static json_t *dump_states(const Schema *schema, const Machine *machine, uint32_t *event)
{
    json_t *states = json_object();
    for (uint32_t i = machine->first_state; i < machine->first_state + machine->state_count; i++) {
        json_t *events = json_array();
        for (; *event < schema->event_count && schema->events[*event].state == i; ++*event)
            events = json_appended(events, json_string(schema->events[*event].name));
        json_t *state = json_pack("{sb}", "passive", schema->states[i].passive);
        states = json_with(states, schema->states[i].name, json_with(state, "events", events));
    }
    return states;
}

static json_t *dump_machines(const Dump *dump)
{
    const Schema *schema = &dump->model->schema;
    json_t *machines = json_object();
    for (uint32_t i = 0, event = 0; i < schema->machine_count; i++) {
        const Machine *machine = &schema->machines[i];
        json_t *object = dump_population(dump, i);
        object = json_with(object, "partition", json_integer(machine->partition));
        if (machine->space)
            object = json_with(object, "space",
                               json_string(dump->model->spaces[machine->space - 1].name));
        if (machine->is_sync)
            object = json_with(object, "update", json_string(UPDATE_WORDS[UPDATE_SYNC]));
        object = json_with(object, "fields", dump_fields(schema, machine, false, false));
        object = json_with(object, "references", dump_fields(schema, machine, false, true));
        object = json_with(object, "lists", dump_fields(schema, machine, true, false));
        object = json_with(object, "states", dump_states(schema, machine, &event));
        machines = json_with(machines, machine->name, object);
    }
    return machines;
}

static json_t *dump_network(const Dump *dump, uint32_t index)
{
    const Schema *schema = &dump->model->schema;
    const Network *network = &schema->networks[index];
    const Topology *generator = &dump->model->initial_links[index].generator;
    json_t *fields = json_object();
    for (uint32_t i = 0; i < network->field_count; i++) {
        const LinkField *field = &schema->link_fields[network->first_field + i];
        fields = json_with(fields, field->name, json_string(type_name(schema, field->type)));
    }
    json_t *object = json_pack("{ss ss sb sb}", "of", schema->machines[network->source].name, "to",
                               schema->machines[network->target].name, "directed",
                               network->directed, "changes", network_changes(schema, index));
    if (generator->kind != TOPOLOGY_NONE)
        object = json_with(object, TOPOLOGY_WORDS[generator->kind - 1],
                           dump_topology_settings(dump, generator));
    return json_with(object, "fields", fields);
}

static json_t *dump_networks(const Dump *dump)
{
    const Schema *schema = &dump->model->schema;
    json_t *networks = json_object();
    for (uint32_t i = 0; i < schema->network_count; i++)
        networks = json_with(networks, schema->networks[i].name, dump_network(dump, i));
    return networks;
}

static json_t *dump_routes(const Schema *schema)
{
    json_t *routes = json_array();
    for (uint32_t i = 0; i < schema->route_count; i++) {
        const Route *route = &schema->routes[i];
        routes = json_appended(routes, json_pack("{ss ss ss sb}", "message", route->name, "from",
                                                 schema->machines[route->sender].name, "to",
                                                 schema->machines[route->recipient].name, "watched",
                                                 route->watched));
    }
    return routes;
}

static json_t *dump_series(const Series *series)
{
    json_t *object = json_pack("{si}", "partition", (int)series->partition);
    return series->is_increase ? json_with(object, "increase", json_true()) : object;
}

static json_t *dump_invariants(const Observers *observers)
{
    json_t *invariants = json_object();
    for (uint32_t i = 0; i < observers->invariant_count; i++)
        invariants =
            json_with(invariants, observers->invariants[i].name,
                      json_pack("{si}", "partition", (int)observers->invariants[i].partition));
    return invariants;
}

static json_t *dump_observers(const Dump *dump)
{
    const Observers *observers = &dump->model->observers;
    json_t *series = json_object(), *results = json_object();
    for (uint32_t i = 0; i < observers->series_count; i++)
        series = json_with(series, observers->series[i].name, dump_series(&observers->series[i]));
    for (uint32_t i = 0; i < observers->result_count; i++) {
        const Result *result = &observers->results[i];
        results = json_with(results, result->name,
                            json_pack("{ss si}", "type", TYPE_WORDS[result->type], "partition",
                                      (int)result->partition));
    }
    json_t *object = json_pack("{sI sI}", "every", setting_or(dump, observers->every, 1), "warmup",
                               setting_or(dump, observers->warmup, 0));
    if (observers->batches)
        object =
            json_with(object, "batches", json_integer(setting_or(dump, observers->batches, 0)));
    if (observers->invariant_count > 0)
        object = json_with(object, "invariants", dump_invariants(observers));
    return json_with(json_with(object, "series", series), "results", results);
}

/* A cycle's nodes are inboxes if `inbox_names` is given, and otherwise machines. */
static json_t *dump_cycles(const Schema *schema, const Cycles *cycles, const InboxName *inbox_names)
{
    json_t *all = json_array();
    for (const Cycle *cycle = cycles->items; cycle < cycles->items + cycles->count; cycle++) {
        json_t *members = json_array();
        for (uint32_t i = 0; i < cycle->node_count; i++) {
            uint32_t node = cycle->nodes[i];
            members = json_appended(
                members, inbox_names ? json_pack("{ss ss}", "machine",
                                                 schema->machines[inbox_names[node].machine].name,
                                                 "message", inbox_names[node].message)
                                     : json_string(schema->machines[node].name));
        }
        all = json_appended(all, members);
    }
    return all;
}

static bool is_independent(const Model *model, uint32_t machine)
{
    bool lone = model->schema.machine_count == 1 || !model->plan->has_stop_when;
    return lone && !model->plan->coupled[machine];
}

static json_t *dump_partitions(const Model *model)
{
    json_t *partitions = json_array();
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        const Machine *machine = &model->schema.machines[i];
        if (machine->partition == json_array_size(partitions))
            partitions = json_appended(
                partitions, json_pack("{si s[] sb}", "index", (int)machine->partition, "machines",
                                      "independent", is_independent(model, i)));
        json_t *members =
            json_object_get(json_array_get(partitions, machine->partition), "machines");
        if (json_array_append_new(members, json_string(machine->name)) != 0) {
            json_decref(partitions);
            return NULL;
        }
    }
    return partitions;
}

static json_t *dump_obstacle(const Model *model, Obstacle obstacle, Arena *arena)
{
    if (obstacle.kind == OBSTACLE_NONE)
        return json_null();
    return json_pack("{ss ss ss}", "at", obstacle_place(model, obstacle, arena), "reason",
                     obstacle_reason(obstacle.kind), "remedy", obstacle_remedy(obstacle.kind));
}

static json_t *dump_parallel_plan(const Model *model, uint32_t partition, Arena *arena)
{
    static const char *const METHODS[] = {
        [PARALLEL_OFF] = "off", [PARALLEL_PHASES] = "phases", [PARALLEL_WARP] = "warp"};
    ParallelPlan plan;
    if (!parallel_plan(model, partition, arena, &plan))
        return NULL;
    json_t *phases = json_array();
    for (const PlannedPhase *at = plan.phases; at < plan.phases + plan.phase_count; at++)
        phases = json_appended(phases, json_with(json_pack("{ss}", "phase", at->name), "obstacle",
                                                 dump_obstacle(model, at->obstacle, arena)));
    json_t *object = json_pack("{ss}", "method", METHODS[plan.method]);
    object = json_with(object, "warp_obstacle", dump_obstacle(model, plan.to_warp, arena));
    return json_with(object, "phases", phases);
}

static json_t *dump_parallel_plans(const Model *model)
{
    Arena arena = {0};
    json_t *plans = json_array();
    for (uint32_t i = 0; i < model->partition_count; i++)
        plans = json_appended(plans, dump_parallel_plan(model, i, &arena));
    arena_free(&arena);
    return plans;
}

static json_t *dump_plan(const Model *model)
{
    const Schema *schema = &model->schema;
    const Plan *plan = model->plan;
    json_t *independent = json_array();
    for (uint32_t i = 0; i < schema->machine_count; i++)
        if (is_independent(model, i))
            independent = json_appended(independent, json_string(schema->machines[i].name));
    json_t *object =
        json_pack("{ss}", "executor", model->partition_count > 1 ? "parallel" : "serial");
    object = json_with(object, "partitions", dump_partitions(model));
    object = json_with(object, "independent", independent);
    object = json_with(object, "parallel", dump_parallel_plans(model));
    object = json_with(object, "routes", dump_routes(schema));
    object = json_with(object, "spawn_cycles", dump_cycles(schema, &plan->spawn_cycles, NULL));
    return json_with(object, "message_cycles",
                     dump_cycles(schema, &plan->message_cycles, plan->inbox_names));
}

static int write_bytes(const char *bytes, size_t size, void *json)
{
    buffer_put(json, bytes, size);
    return 0;
}

static json_t *dump_time(const TimeScale *scale, int64_t turns)
{
    return json_pack("{ss sf sf ss?}", "unit", scale->unit, "resolution", scale->resolution,
                     "until", time_of_turns(scale, turns), "start", scale->start);
}

static json_t *dump_resources(const Model *model)
{
    json_t *all = json_object();
    for (uint32_t i = 0; i < model->resources.count; i++) {
        const Resource *resource = &model->resources.items[i];
        const char *owner =
            resource->owner == NO_OWNER ? NULL : model->schema.machines[resource->owner].name;
        all = json_with(all, resource->name,
                        json_pack("{ss? sb}", "owner", owner, "preempt", resource->preempts));
    }
    return all;
}

orr_status model_dump(const Model *model, uint64_t seed, const Value *params, const Value *settings,
                      Buffer *json, Error *error)
{
    Dump dump = {model, params, settings};
    json_t *root =
        json_pack("{ss ss sI sI}", "name", model->name, "description", model->description, "seed",
                  (json_int_t)seed, "turns", setting_or(&dump, model->turns, 0));
    if (model->schema.enum_count > 0)
        root = json_with(root, "enums", dump_enums(&model->schema));
    if (model->table_count > 0)
        root = json_with(root, "tables", dump_tables(model));
    if (model->time.unit)
        root = json_with(root, "time", dump_time(&model->time, setting_or(&dump, model->turns, 0)));
    root = json_with(root, "params", dump_params(&dump));
    root = json_with(root, "regime", dump_regime(model));
    root = json_with(root, "limits", dump_limits(&model->limits));
    if (model->space_count > 0)
        root = json_with(root, "spaces", dump_spaces(&dump));
    root = json_with(root, "machines", dump_machines(&dump));
    if (model->schema.network_count > 0)
        root = json_with(root, "networks", dump_networks(&dump));
    if (model->resources.count > 0)
        root = json_with(root, "resources", dump_resources(model));
    root = json_with(root, "observe", dump_observers(&dump));
    root = json_with(root, "plan", dump_plan(model));
    bool written = root && json_dump_callback(root, write_bytes, json, JSON_INDENT(2)) == 0;
    json_decref(root);
    buffer_put(json, "\n", 1);
    return written && !json->failed ? ORR_OK : error_no_memory(error);
}
