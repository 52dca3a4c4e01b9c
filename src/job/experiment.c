/* Loads an experiment. The scenario's values give way to the job's, and those to the options. */
#include "job/experiment.h"

#include <inttypes.h>
#include <string.h>

#include "base/plural.h"
#include "job/branch.h"
#include "job/compare.h"
#include "job/design.h"
#include "job/first_files.h"
#include "job/job_file.h"
#include "job/params.h"
#include "job/recipe.h"
#include "job/study.h"
#include "job/timeout.h"
#include "job/variants.h"

typedef enum FileKind { FILE_JOB, FILE_SCENARIO, FILE_EITHER } FileKind;

typedef struct Loader {
    Experiment *experiment;
    const ExperimentOptions *options;
    Arena scratch;
    const YamlNode *job; /* NULL for a single run */
    Value *base;
    Error *error;
} Loader;

static orr_status find_files(Loader *loader, const char *path, FileKind wanted)
{
    Experiment *experiment = loader->experiment;
    const Source *first;
    const YamlNode *root;
    TRY(inputs_read(&experiment->inputs, (Position){0}, path, &first, loader->error));
    TRY(document_parse(first, &loader->scratch, &root, loader->error));
    if (wanted == FILE_SCENARIO && job_file_is_job(root))
        return error_at(loader->error, root->at,
                        "this is a job, not a scenario; use 'orrery sweep'");
    if (wanted != FILE_JOB && !job_file_is_job(root)) {
        experiment->scenario = first;
        arena_free(&loader->scratch);
        return ORR_OK;
    }
    experiment->job = first;
    loader->job = root;
    return job_file_find_scenario(experiment, root, loader->error);
}

static void count_single_run(Experiment *experiment)
{
    experiment->point_count = experiment->run_count = experiment->replicates = 1;
    experiment->cluster_size = experiment->branch.arms = experiment->branch.futures = 1;
    experiment->task_count = experiment->model->partition_count;
}

static orr_status take_defaults(Loader *loader)
{
    Experiment *experiment = loader->experiment;
    const Model *model = experiment->model;
    experiment->base = loader->base = ARENA_NEW(&experiment->arena, Value, model->param_count);
    experiment->swept = ARENA_NEW(&experiment->arena, bool, model->param_count);
    experiment->given = ARENA_NEW(&experiment->arena, bool, model->param_count);
    if (!experiment->base || !experiment->swept || !experiment->given)
        return error_no_memory(loader->error);
    for (uint32_t i = 0; i < model->param_count; i++)
        loader->base[i] = model->params[i].value;
    experiment->seed = model->seed;
    experiment->log = LOG_FULL;
    count_single_run(experiment);
    return ORR_OK;
}

static orr_status take_set(Loader *loader, const char *assignment)
{
    const Model *model = loader->experiment->model;
    ParamText parts;
    uint32_t index;
    TRY(assignment_split(assignment, &loader->scratch, &parts, loader->error));
    TRY(param_find(model, parts.param, (Position){0}, &index, loader->error));
    if (loader->experiment->swept[index])
        return error_set(loader->error, ORR_BAD_INPUT, "the job sweeps that param");
    loader->experiment->given[index] = true;
    return param_parse(&model->params[index], parts.text, (Position){0}, &loader->base[index],
                       loader->error);
}

static orr_status take_options(Loader *loader)
{
    Experiment *experiment = loader->experiment;
    const ExperimentOptions *options = loader->options;
    if (options->has_seed)
        experiment->seed = options->seed;
    if (options->has_log)
        experiment->log = options->log;
    experiment->metrics |= options->metrics;
    for (size_t i = 0; i < options->set_count; i++) {
        orr_status status = take_set(loader, options->sets[i]);
        if (status != ORR_OK)
            return error_set(loader->error, status, "--set %.200s: %s", options->sets[i],
                             loader->error->text);
    }
    return ORR_OK;
}

static orr_status plan_sweep(Loader *loader)
{
    Experiment *experiment = loader->experiment;
    TRY(branch_check_grid(experiment, loader->job, loader->error));
    TRY(design_filter(experiment, node_get(node_get(loader->job, "sweep"), "where"),
                      loader->error));
    TRY(branch_read(experiment, loader->job, loader->error));
    uint64_t points = experiment->design->point_count;
    uint32_t partitions = experiment->model->partition_count;
    if (experiment->replicates > EXPERIMENT_MAX_COUNT / points / partitions) {
        const YamlNode *replicates = node_get(loader->job, "replicates");
        return error_at(loader->error, replicates ? replicates->at : experiment->design->at,
                        "too many runs: %" PRIu64 " point%s x %" PRIu64
                        " replicate%s x %u partition%s is past the limit of 2^53",
                        points, plural(points), experiment->replicates,
                        plural(experiment->replicates), partitions, plural(partitions));
    }
    experiment->point_count = points;
    experiment->run_count = points * experiment->replicates;
    experiment->task_count = experiment->run_count * partitions;
    TRY(compare_read(experiment, loader->job, loader->error));
    TRY(design_load_variants(experiment, loader->error));
    return design_check(experiment, loader->options->thorough, loader->error);
}

static orr_status identify(Experiment *experiment, const char *recipe, Error *error)
{
    const char *file = experiment->inputs.files.items[0]->name, *dot = strrchr(file, '.');
    size_t stem = dot && dot > file ? (size_t)(dot - file) : strlen(file);
    experiment->name = arena_text(&experiment->arena, file, stem);
    if (!recipe || !experiment->name)
        return error_no_memory(error);
    experiment->recipe = recipe;
    experiment->identity = recipe_identity(&experiment->inputs, recipe);
    experiment->folder = arena_format(&experiment->arena, EXPERIMENT_OUTPUT_ROOT "/%s-%08" PRIx64,
                                      experiment->name, experiment->identity >> 32);
    return experiment->folder ? ORR_OK : error_no_memory(error);
}

static orr_status load_steps(Loader *loader, const char *path, FileKind wanted)
{
    Experiment *experiment = loader->experiment;
    const ExperimentOptions *options = loader->options;
    Error *error = loader->error;
    TRY(find_files(loader, path, wanted));
    CompileOptions compile = options->compile;
    TRY(first_files_find(loader->job, options, &loader->scratch, &compile, error));
    TRY(compile_scenario(&experiment->inputs, experiment->scenario, &compile, &experiment->model,
                         error));
    TRY(variants_start(experiment, &options->compile, error));
    TRY(take_defaults(loader));
    if (loader->job)
        TRY(job_file_read(experiment, loader->job, options->has_seed ? &options->seed : NULL,
                          loader->base, error));
    TRY(take_options(loader));
    TRY(study_read(experiment, loader->job, error));
    if (experiment->study && !options->has_log && !node_get(loader->job, "log"))
        experiment->log = LOG_NONE;
    TRY(loader->job ? plan_sweep(loader)
                    : experiment_check_params(experiment, loader->base, error));
    TRY(timeout_take_from_job(experiment, loader->job, error));
    return identify(experiment, recipe_write(experiment, &options->compile), error);
}

/* Takes over the inputs. */
static orr_status load(Inputs *inputs, const char *path, FileKind wanted,
                       const ExperimentOptions *options, Experiment **experiment, Error *error)
{
    *experiment = NULL;
    Loader loader = {
        .experiment = calloc(1, sizeof(Experiment)), .options = options, .error = error};
    if (!loader.experiment)
        return error_no_memory(error);
    loader.experiment->inputs = *inputs;
    *inputs = (Inputs){0};
    orr_status status = load_steps(&loader, path, wanted);
    arena_free(&loader.scratch);
    if (status == ORR_OK)
        *experiment = loader.experiment;
    else
        experiment_free(loader.experiment);
    return status;
}

orr_status experiment_from_job(const char *path, const ExperimentOptions *options,
                               Experiment **experiment, Error *error)
{
    return load(&(Inputs){0}, path, FILE_JOB, options, experiment, error);
}

orr_status experiment_from_scenario(const char *path, const ExperimentOptions *options,
                                    Experiment **experiment, Error *error)
{
    return load(&(Inputs){0}, path, FILE_SCENARIO, options, experiment, error);
}

orr_status experiment_from_file(const char *path, const ExperimentOptions *options,
                                Experiment **experiment, Error *error)
{
    return load(&(Inputs){0}, path, FILE_EITHER, options, experiment, error);
}

static orr_status follow_recipe(Inputs *inputs, Recipe *recipe, const LogLevel *log,
                                Experiment **experiment, Error *error)
{
    if (inputs->files.count == 0)
        return error_set(error, ORR_DAMAGED, "the stored inputs hold no file");
    if (log)
        recipe->options.log = *log;
    TRY(load(inputs, inputs->files.items[0]->name, FILE_EITHER, &recipe->options, experiment,
             error));
    return recipe->narrowed ? experiment_narrow(*experiment, recipe->run, error) : ORR_OK;
}

orr_status experiment_restore(Inputs *inputs, const char *recipe, Revision revision,
                              const LogLevel *log, Experiment **experiment, Error *error)
{
    *experiment = NULL;
    Arena scratch = {0};
    Recipe read;
    orr_status status = recipe_read(recipe, &scratch, &read, error);
    read.options.compile.revision = revision;
    if (status == ORR_OK)
        status = follow_recipe(inputs, &read, log, experiment, error);
    if (status != ORR_OK) {
        experiment_free(*experiment);
        *experiment = NULL;
    }
    arena_free(&scratch);
    inputs_free(inputs);
    return status;
}

orr_status experiment_narrow(Experiment *experiment, uint64_t index, Error *error)
{
    if (index >= experiment->run_count)
        return error_set(error, ORR_BAD_INPUT, "there is no run %" PRIu64 ": the last is %" PRIu64,
                         index, experiment->run_count - 1);
    if (!experiment->design)
        return ORR_OK;
    Value *params = ARENA_NEW(&experiment->arena, Value, experiment->model->param_count);
    if (!params)
        return error_no_memory(error);
    Run run = experiment_run(experiment, index, params);
    experiment->seed = run.seed;
    experiment->branch.first_future = run.future;
    experiment->base = params;
    experiment->design = NULL;
    experiment->adaptive = experiment->compares = false;
    count_single_run(experiment);
    return identify(experiment, recipe_narrow(experiment, index), error);
}

orr_status experiment_warn(Experiment *experiment, const char *text, Error *error)
{
    for (size_t i = 0; i < experiment->warnings.count; i++)
        if (strcmp(experiment->warnings.items[i], text) == 0)
            return ORR_OK;
    const char *kept = arena_text(&experiment->arena, text, strlen(text));
    return kept && array_push(&experiment->warnings, kept) ? ORR_OK : error_no_memory(error);
}

void experiment_free(Experiment *experiment)
{
    if (!experiment)
        return;
    variants_free(experiment);
    array_free(&experiment->warnings);
    model_free(experiment->model);
    inputs_free(&experiment->inputs);
    arena_free(&experiment->arena);
    free(experiment);
}
