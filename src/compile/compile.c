/* Runs the checker's passes in order, and hands the tables that they built to the model. */
#include "compile/compile.h"

#include "compile/checker.h"
#include "compile/extends.h"
#include "compile/measure.h"
#include "compile/network.h"
#include "compile/params.h"
#include "compile/plugin/plugin.h"
#include "compile/resource.h"
#include "compile/space.h"
#include "compile/table.h"
#include "compile/time.h"
#include "lower/lower.h"

/* Copies a growing table into the model. */
#define KEEP(c, table, length, array)                                                              \
    ((length) = (uint32_t)(array).count,                                                           \
     ((table) = arena_copy(&(c)->model->arena, (array).items, (array).count, sizeof *(table)))     \
         ? ORR_OK                                                                                  \
         : error_no_memory((c)->error))

static orr_status checker_init(Checker *c, Error *error)
{
    *c = (Checker){.model = calloc(1, sizeof(Model)), .error = error};
    return c->model ? TREE_NEW(c, c->locals, LOCALS_MAX) : error_no_memory(error);
}

static void checker_free(Checker *c)
{
    array_free(&c->states);
    array_free(&c->state_nodes);
    array_free(&c->fields);
    array_free(&c->events);
    array_free(&c->routes);
    array_free(&c->route_code);
    array_free(&c->settings);
    array_free(&c->setting_code);
    array_free(&c->functions);
    array_free(&c->messages);
    array_free(&c->inboxes);
    array_free(&c->tallies);
    array_free(&c->groupings);
    array_free(&c->measures);
    array_free(&c->warnings);
    coupling_free(&c->coupling);
    symbols_free(&c->symbols);
    arena_free(&c->scratch);
}

static orr_status keep_warnings(Checker *c)
{
    const char **warnings;
    TRY(MODEL_NEW(c, warnings, c->warnings.count));
    for (size_t i = 0; i < c->warnings.count; i++)
        warnings[i] = c->warnings.items[i].text;
    c->model->warnings = warnings;
    c->model->warning_count = (uint32_t)c->warnings.count;
    return ORR_OK;
}

static orr_status build_model(Checker *c)
{
    Model *model = c->model;
    Schema *schema = &model->schema;
    schema->machines = c->machines;
    model->populations = c->populations;
    TRY(KEEP(c, schema->states, schema->state_count, c->states));
    TRY(KEEP(c, schema->fields, schema->field_count, c->fields));
    TRY(KEEP(c, schema->events, schema->event_count, c->events));
    TRY(KEEP(c, schema->routes, schema->route_count, c->routes));
    TRY(KEEP(c, model->settings, model->setting_count, c->settings));
    TRY(KEEP(c, schema->groupings, schema->grouping_count, c->groupings));
    c->tree.settings = c->setting_code.items;
    c->tree.machines = c->machine_code;
    c->tree.routes = c->route_code.items;
    TRY(lower_program(model, c->machines, &c->tree, c->error));
    TRY(lower_formulas(c));
    TRY(warn_of_unfilled_inverses(c));
    return keep_warnings(c);
}

/* Lowers the tree if `status` says that the check passed, and frees the checker either way. */
static orr_status finish(Checker *c, orr_status status, Model **model)
{
    if (status == ORR_OK)
        status = build_model(c);
    checker_free(c);
    if (status != ORR_OK)
        model_free(c->model);
    *model = status == ORR_OK ? c->model : NULL;
    return status;
}

static orr_status check_scenario(Checker *c, const Source *source, const CompileOptions *options)
{
    const YamlNode *root, *machines;
    c->model->revision = options->revision ? options->revision : REVISION_LATEST;
    TRY(scenario_parse(c->inputs, source, &c->scratch, &root, c->error));
    if (options->overlay)
        TRY(scenario_overlay(options->overlay, &c->scratch, &root, c->error));
    TRY(check_top_level(c, root, options));
    TRY(declare_tables(c, node_get(root, "tables")));
    TRY(declare_spaces(c, node_get(root, "spaces")));
    TRY(node_require(root, "machines", "a scenario", &machines, c->error));
    TRY(declare_machines(c, machines));
    TRY(declare_networks(c, node_get(root, "networks")));
    TRY(declare_resources(c, root));
    TRY(declare_messages(c, node_get(root, "messages")));
    TRY(declare_mail(c));
    TRY(check_last_turn(c, root, options));
    for (uint32_t machine = 0; machine < c->model->schema.machine_count; machine++) {
        TRY(check_fields(c, machine));
        TRY(check_population(c, machine));
        TRY(declare_inboxes(c, machine));
    }
    TRY(read_machine_files(c, node_get(root, "networks")));
    TRY(check_networks(c, node_get(root, "networks")));
    TRY(check_capacities(c));
    TRY(check_behavior(c));
    TRY(check_routes(c));
    TRY(check_observers(c, root));
    return plan_scenario(c);
}

orr_status compile_scenario(struct Inputs *inputs, const Source *scenario,
                            const CompileOptions *options, Model **model, Error *error)
{
    TypeFixes type_fixes = {0};
    for (;;) {
        Checker checker;
        orr_status status = checker_init(&checker, error);
        checker.inputs = inputs;
        checker.supplies = options->supplies;
        checker.type_fixes = &type_fixes;
        if (status == ORR_OK)
            status = check_scenario(&checker, scenario, options);
        if ((status != ORR_OK && status != ORR_BAD_INPUT) || !type_fixes_commit(&type_fixes)) {
            array_free(&type_fixes.fixes);
            return finish(&checker, status, model);
        }
        checker_free(&checker);
        model_free(checker.model);
    }
}

static orr_status check_condition(Checker *c, const Model *scenario, const YamlNode *expression)
{
    c->condition_of = scenario;
    c->model->name = scenario->name;
    c->model->revision = scenario->revision;
    c->model->time = scenario->time;
    c->model->limits = scenario->limits;
    TRY(borrow_params(c, scenario));
    return read_setting(c, expression, "where", BOOL_TYPE, &(SettingId){0});
}

orr_status compile_condition(const Model *scenario, const YamlNode *expression, Model **condition,
                             Error *error)
{
    Checker checker;
    orr_status status = checker_init(&checker, error);
    if (status == ORR_OK)
        status = check_condition(&checker, scenario, expression);
    return finish(&checker, status, condition);
}

void model_free(Model *model)
{
    if (!model)
        return;
    plugin_unload_all(model);
    formulas_free(model);
    arena_free(&model->arena);
    free(model);
}
