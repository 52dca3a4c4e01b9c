/* Loads the experiment behind a canonical log, and checks that this program can execute it
 * again. */
#include <inttypes.h>
#include <string.h>

#include "base/plural.h"
#include "model/network.h"
#include "numeric/stream.h"
#include "replay/rerun.h"

static bool same_names(const void *first, uint32_t count, const void *second, uint32_t second_count,
                       size_t item_size)
{
    if (count != second_count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (strcmp(name_at(first, item_size, i), name_at(second, item_size, i)) != 0)
            return false;
    return true;
}

#define SAME_NAMES(first, second, items, count)                                                    \
    same_names((first)->items, (first)->count, (second)->items, (second)->count,                   \
               sizeof *(first)->items)

/* The two schemas must have the same numbers of machines, networks and link fields. */
static bool same_networks(const Schema *first, const Schema *second)
{
    bool same = true;
    for (uint32_t i = 0; i < first->network_count; i++)
        same &= first->networks[i].source == second->networks[i].source &&
                first->networks[i].field_count == second->networks[i].field_count &&
                network_changes(first, i) == network_changes(second, i);
    for (uint32_t i = 0; i < first->link_field_count; i++)
        same &= (first->link_fields[i].type.kind == TYPE_FLOAT) ==
                (second->link_fields[i].type.kind == TYPE_FLOAT);
    return same;
}

/* The two schemas must have the same number of fields. */
static bool same_types(const Schema *first, const Schema *second)
{
    for (uint32_t i = 0; i < first->field_count; i++) {
        const Field *a = &first->fields[i];
        const Field *b = &second->fields[i];
        if (a->machine != b->machine || (a->kind == FIELD_LIST) != (b->kind == FIELD_LIST) ||
            a->type.kind != b->type.kind || a->type.machine != b->type.machine)
            return false;
    }
    return true;
}

/* The two must have the same number of params. */
static bool same_param_types(const Canonical *canonical, const Model *model)
{
    for (uint32_t i = 0; i < model->param_count; i++)
        if (canonical->params[i].type != model->params[i].type)
            return false;
    return true;
}

static bool same_labels(const Schema *first, const Schema *second)
{
    bool same = SAME_NAMES(first, second, enums, enum_count);
    for (uint32_t i = 0; same && i < first->enum_count; i++)
        same = SAME_NAMES(&first->enums[i], &second->enums[i], labels, label_count);
    return same;
}

static bool describes(const Canonical *canonical, const Model *model)
{
    const Schema *schema = &canonical->schema;
    return canonical->partition_count == model->partition_count &&
           SAME_NAMES(schema, &model->schema, machines, machine_count) &&
           SAME_NAMES(schema, &model->schema, states, state_count) &&
           SAME_NAMES(schema, &model->schema, fields, field_count) &&
           same_types(schema, &model->schema) &&
           SAME_NAMES(schema, &model->schema, networks, network_count) &&
           SAME_NAMES(schema, &model->schema, link_fields, link_field_count) &&
           same_networks(schema, &model->schema) &&
           SAME_NAMES(schema, &model->schema, events, event_count) &&
           SAME_NAMES(schema, &model->schema, routes, route_count) &&
           SAME_NAMES(canonical, model, params, param_count) &&
           same_param_types(canonical, model) && same_labels(schema, &model->schema) &&
           SAME_NAMES(&canonical->observers, &model->observers, results, result_count) &&
           SAME_NAMES(&canonical->observers, &model->observers, series, series_count);
}

static orr_status check_plugin(Canonical *canonical, const char *plugin, Error *error)
{
    const char *name = NULL;
    TRY(canonical_plugin(canonical, &name, error));
    if (name && !plugin)
        return error_set(error, ORR_BAD_INPUT,
                         "executing '%s' again takes the plug-in '%s', which a log never holds or "
                         "loads by itself; if you trust that library, pass `--plugin PATH`, "
                         "and for a plain `replay` also `--rerun`",
                         canonical->file.path, name);
    if (plugin && !name)
        return error_set(error, ORR_BAD_INPUT, "'%s' was made with no plug-in; leave out --plugin",
                         canonical->file.path);
    return ORR_OK;
}

static orr_status check_experiment(const Canonical *canonical, const Experiment *experiment,
                                   Error *error)
{
    if (!describes(canonical, experiment->model))
        return file_view_damaged(&canonical->file, error,
                                 "/schema is not that of the scenario in /inputs");
    if (!experiment->adaptive && !canonical->partial &&
        experiment->run_count != canonical->runs.rows)
        return file_view_damaged(&canonical->file, error,
                                 "/runs has %" PRIu64 " run%s, but the job in /inputs has %" PRIu64,
                                 canonical->runs.rows, plural(canonical->runs.rows),
                                 experiment->run_count);
    return ORR_OK;
}

orr_status rerun_load(Canonical *canonical, const LogLevel *log, const char *plugin,
                      Experiment **experiment, Error *error)
{
    *experiment = NULL;
    if (canonical->stream_version != STREAM_VERSION)
        return error_set(error, ORR_DAMAGED,
                         "'%s' has stream_version %" PRId64 " and this program has %d, so its runs "
                         "would draw other random numbers here; to execute them again, use Orrery "
                         "%s, which wrote it",
                         canonical->file.path, canonical->stream_version, STREAM_VERSION,
                         canonical->orrery_version);
    if (!canonical_has_inputs(canonical))
        return error_set(error, ORR_DAMAGED,
                         "'%s' has no /inputs, so its runs cannot be executed again",
                         canonical->file.path);
    TRY(check_plugin(canonical, plugin, error));
    TRY(canonical_experiment(canonical, log, plugin, experiment, error));
    orr_status status = check_experiment(canonical, *experiment, error);
    if (status != ORR_OK) {
        experiment_free(*experiment);
        *experiment = NULL;
    }
    return status;
}
