#include "job/recipe.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "base/hash.h"
#include "compile/json.h"
#include "compile/keywords.h"
#include "compile/param_file.h"
#include "job/job_file.h"
#include "job/params.h"

/* The rest follow from the files, once the recipe's params are set. */
static bool is_in_recipe(const Experiment *experiment, uint32_t index)
{
    const Param *param = &experiment->model->params[index];
    if (experiment->branch.is_on && experiment->branch.branched[index]) /* its value in the trunk */
        return !param->formula || experiment->branch.trunk_given[index];
    if (experiment->swept[index])
        return false;
    if (param->files)
        return !param_file_at(param, experiment->base[index]).at.source;
    return !param->formula || experiment->given[index];
}

/* The values are written as text, since JSON has no infinity, and many of its readers round a large
 * int. */
static json_t *unswept_params(const Experiment *experiment)
{
    json_t *params = json_object();
    for (uint32_t i = 0; params && i < experiment->model->param_count; i++) {
        const Param *param = &experiment->model->params[i];
        char number[SCALAR_TEXT_SIZE];
        const char *text = param_format(param, experiment->base[i], number);
        if (is_in_recipe(experiment, i))
            params = json_with(params, param->name, json_string(text));
    }
    return params;
}

static json_t *recipe_object(const Experiment *experiment, const CompileOptions *options)
{
    json_t *recipe =
        json_pack("{sI ss sb ss so}", "seed", (json_int_t)experiment->seed, "log",
                  JOB_LOG_LEVELS[experiment->log], "metrics", experiment->metrics, "clock",
                  CLOCK_WORDS[experiment->model->regime.clock], "set", unswept_params(experiment));
    bool failed = !recipe;
    int64_t turns = options->turns;
    if (options->has_until) /* The compiler has checked it. */
        time_to_turn(experiment->model->time.resolution, options->until, &turns);
    if (options->has_turns || options->has_until)
        failed |= json_object_set_new(recipe, "turns", json_integer(turns)) != 0;
    /* Batching shows only in the metrics. */
    if (options->no_batching && experiment->metrics)
        failed |= json_object_set_new(recipe, "no_batching", json_true()) != 0;
    if (!failed)
        return recipe;
    json_decref(recipe);
    return NULL;
}

const char *recipe_write(Experiment *experiment, const CompileOptions *options)
{
    json_t *recipe = recipe_object(experiment, options);
    size_t size = recipe ? json_dumpb(recipe, NULL, 0, JSON_COMPACT) : 0;
    char *text = size ? ARENA_NEW(&experiment->arena, char, size + 1) : NULL;
    bool written = text && json_dumpb(recipe, text, size, JSON_COMPACT) == size;
    json_decref(recipe);
    return written ? text : NULL;
}

const char *recipe_narrow(Experiment *experiment, uint64_t run)
{
    int without_brace = (int)strlen(experiment->recipe) - 1;
    return arena_format(&experiment->arena, "%.*s,\"run\":%" PRIu64 "}", without_brace,
                        experiment->recipe, run);
}

uint64_t recipe_identity(const Inputs *inputs, const char *text)
{
    return hash_text(inputs_hash(inputs), text);
}

static int index_of(const char *word, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    return -1;
}

static orr_status refuse(const char *reason, Error *error)
{
    return error_set(error, ORR_DAMAGED, "the stored recipe cannot be read: %s", reason);
}

static orr_status read_sets(json_t *params, Arena *arena, ExperimentOptions *options, Error *error)
{
    const char **sets = ARENA_NEW(arena, const char *, json_object_size(params));
    if (!sets)
        return error_no_memory(error);
    options->sets = sets;
    for (void *at = json_object_iter(params); at; at = json_object_iter_next(params, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        if (!text)
            return refuse("a param's value is not text", error);
        sets[options->set_count] = arena_format(arena, "%s=%s", json_object_iter_key(at), text);
        if (!sets[options->set_count++])
            return error_no_memory(error);
    }
    return ORR_OK;
}

static orr_status read_object(json_t *object, Arena *arena, Recipe *recipe, Error *error)
{
    json_int_t seed, turns = -1, run = -1;
    const char *log_name, *clock_name;
    int metrics, no_batching = 0;
    json_t *params;
    json_error_t fault;
    if (json_unpack_ex(object, &fault, 0, "{sI ss sb ss so s?I s?b s?I}", "seed", &seed, "log",
                       &log_name, "metrics", &metrics, "clock", &clock_name, "set", &params,
                       "turns", &turns, "no_batching", &no_batching, "run", &run) != 0)
        return refuse(fault.text, error);
    int level = index_of(log_name, JOB_LOG_LEVELS), clock = index_of(clock_name, CLOCK_WORDS);
    if (level < 0 || clock < 0 || (uint64_t)seed > SEED_MAX || turns > TURN_MAX)
        return refuse("a value is out of range", error);
    CompileOptions compile = {.has_turns = turns >= 0,
                              .turns = turns,
                              .has_clock = true,
                              .clock = (Clock)clock,
                              .no_batching = no_batching};
    *recipe = (Recipe){.options = {.has_log = true,
                                   .log = (LogLevel)level,
                                   .metrics = metrics,
                                   .compile = compile,
                                   .has_seed = true,
                                   .seed = (uint64_t)seed},
                       .narrowed = run >= 0,
                       .run = (uint64_t)run};
    return read_sets(params, arena, &recipe->options, error);
}

orr_status recipe_read(const char *text, Arena *arena, Recipe *recipe, Error *error)
{
    json_error_t fault;
    json_t *object = json_loads(text, 0, &fault);
    if (!object)
        return *fault.text ? refuse(fault.text, error) : error_no_memory(error);
    orr_status status = read_object(object, arena, recipe, error);
    json_decref(object);
    return status;
}
