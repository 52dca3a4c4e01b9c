/* The top of a scenario: its name, params, seed, turns, regime and limits. */
#include "compile/check_code.h"

#include <string.h>

#include "base/utf8.h"
#include "compile/enum.h"
#include "compile/function.h"
#include "compile/params.h"
#include "compile/time.h"

enum { DEFAULT_LIMIT = 100000000, DEFAULT_LOOP_DEPTH = 10, DEFAULT_CASCADE_DEPTH = 1000 };

orr_status add_setting(Checker *c, const Expr *value, Setting setting, SettingId *id)
{
    TRY(APPEND(c, &c->settings, setting));
    *id = (SettingId)c->settings.count;
    return APPEND(c, &c->setting_code, value);
}

orr_status read_setting(Checker *c, const YamlNode *node, const char *name, Type type,
                        SettingId *id)
{
    if (!node)
        return ORR_OK;
    const Expr *value = NULL;
    Value flag;
    scope_enter(c, SCOPE_SETTING, NO_INDEX);
    /* As with any other key that takes a bool, `wrap: no` will do. */
    if (type.kind == TYPE_BOOL && !symbols_find(&c->symbols, NAMESPACE_GLOBAL, 0, node->text) &&
        !scalar_parse(node->text, SCALAR_BOOL, &flag))
        TRY(expr_new(c, (Expr){EXPR_LITERAL, type, node->at, .value = flag}, &value));
    else
        TRY(read_as(c, node, type, phrase_of("'%s'", name).text, &value));
    return add_setting(c, value, (Setting){name, node->at}, id);
}

static orr_status read_text(Checker *c, const YamlNode *node, const char *what, const char **text)
{
    if (!node || node_is_empty(node))
        return ORR_OK;
    TRY(node_expect(node, YAML_SCALAR, what, c->error));
    return checker_copy_text(c, node->text, text);
}

static orr_status read_titles(Checker *c, const YamlNode *root)
{
    const char *path = root->at.source->path, *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path, *dot = strrchr(file, '.');
    size_t length = dot && dot > file ? (size_t)(dot - file) : strlen(file);
    c->model->description = "";
    c->model->name = utf8_is_valid(file) ? arena_text(&c->model->arena, file, length) : "scenario";
    if (!c->model->name)
        return error_no_memory(c->error);
    TRY(read_text(c, node_get(root, "name"), "'name'", &c->model->name));
    return read_text(c, node_get(root, "description"), "'description'", &c->model->description);
}

static orr_status read_choice(Checker *c, const YamlNode *map, const char *key,
                              const char *const *words, int *choice)
{
    return node_choice(node_get(map, key), phrase_of("'%s'", key).text, words, choice, c->error);
}

static orr_status read_bound(Checker *c, const YamlNode *map, const char *key, int64_t least,
                             int64_t most, int64_t *bound)
{
    return node_int(node_get(map, key), phrase_of("'%s'", key).text, least, most, bound, c->error);
}

static orr_status check_scheduling_keys(Checker *c, const YamlNode *holder, const char *what,
                                        const char *const *keys)
{
    for (size_t i = 0; holder->kind == YAML_MAP && i < holder->count; i++)
        if (strcmp(holder->entries[i].key->text, "concurrency") == 0)
            return refuse(c, holder->entries[i].key->at,
                          "'concurrency' is derived from how the machines depend on one another, "
                          "never declared; remove it, and see the plan with 'orrery run --dump'");
    return node_check_keys(holder, keys, what, c->error);
}

static orr_status read_regime(Checker *c, const YamlNode *map, Regime *regime)
{
    static const char *const KEYS[] = {"clock",
                                       "work",
                                       "update",
                                       "delivery",
                                       "order",
                                       "wake_queue",
                                       "batching",
                                       "message_cascade_depth",
                                       "max_cascade_depth",
                                       NULL};
    int clock = 0, work = 0, update = 0, delivery = 0, order = 0, queue = 0;
    if (map)
        TRY(check_scheduling_keys(c, map, "'scheduling'", KEYS));
    work = c->model->time.unit ? 2 : 0; /* `event` is the third of WORK_WORDS */
    TRY(read_choice(c, map, "work", WORK_WORDS, &work));
    clock = c->model->time.unit && work != 0 ? CLOCK_EVENT : CLOCK_TICK;
    TRY(read_choice(c, map, "clock", CLOCK_WORDS, &clock));
    TRY(read_choice(c, map, "update", UPDATE_WORDS, &update));
    TRY(read_choice(c, map, "delivery", DELIVERY_WORDS, &delivery));
    if (delivery == DELIVERY_STEP && update == UPDATE_SYNC)
        return refuse(c, node_get(map, "delivery")->at,
                      "'delivery: step' shows each step what the one before did, so it cannot go "
                      "with 'update: sync'; put 'update: sync' in the machines that need it");
    TRY(read_choice(c, map, "order", ORDER_WORDS, &order));
    TRY(read_choice(c, map, "wake_queue", WAKE_QUEUE_WORDS, &queue));
    c->model->work_word = WORK_WORDS[work];
    *regime = (Regime){(Clock)clock,       work == 0 ? WORK_TURN : WORK_EVENT,
                       (Update)update,     (Order)order,
                       (WakeQueue)queue,   true,
                       DEFAULT_LOOP_DEPTH, DEFAULT_CASCADE_DEPTH,
                       (Delivery)delivery};
    TRY(node_bool(node_get(map, "batching"), "'batching'", &regime->batching, c->error));
    TRY(read_bound(c, map, "message_cascade_depth", 1, INT32_MAX, &regime->message_cascade_depth));
    return read_bound(c, map, "max_cascade_depth", 0, INT32_MAX, &regime->max_cascade_depth);
}

static orr_status resolve_regime(Checker *c, const YamlNode *root, const CompileOptions *options)
{
    const YamlNode *map = node_get(root, "scheduling");
    Regime *regime = &c->model->regime;
    TRY(read_regime(c, map, regime));
    if (options->has_clock)
        regime->clock = options->clock;
    if (options->has_wake_queue)
        regime->wake_queue = options->wake_queue;
    if (options->no_batching)
        regime->batching = false;
    if (regime->clock != CLOCK_EVENT || regime->work != WORK_TURN)
        return ORR_OK;
    const YamlNode *work = node_get(map, "work"), *clock = node_get(map, "clock");
    const YamlNode *blamed = work ? work : clock ? clock : root;
    return refuse(c, blamed->at,
                  "'clock: event'%s cannot go with 'work: turn'%s: that steps every entity every "
                  "turn, so there is no turn to skip; write 'work: event' under 'scheduling' and "
                  "give each state a dwell, or use 'clock: tick'",
                  options->has_clock ? " (from --clock)" : "", work ? "" : " (the default)");
}

static orr_status read_limits(Checker *c, const YamlNode *map)
{
    static const char *const KEYS[] = {"entities",   "messages", "elements",
                                       "iterations", "work",     NULL};
    Limits *limits = &c->model->limits;
    int64_t *bounds[] = {&limits->entities, &limits->messages, &limits->elements,
                         &limits->iterations};
    if (map)
        TRY(node_check_keys(map, KEYS, "'limits'", c->error));
    for (size_t i = 0; i < LENGTH_OF(bounds); i++) {
        *bounds[i] = DEFAULT_LIMIT;
        TRY(read_bound(c, map, KEYS[i], 0, INT64_MAX, bounds[i]));
    }
    limits->work = INT64_MAX;
    return read_bound(c, map, "work", 0, INT64_MAX, &limits->work);
}

orr_status check_top_level(Checker *c, const YamlNode *root, const CompileOptions *options)
{
    static const char *const KEYS[] = {
        "name",       "description", "params",   "turns",     "time",    "seed",   "stop_when",
        "scheduling", "messages",    "machines", "networks",  "observe", "limits", "enums",
        "spaces",     "functions",   "extends",  "resources", "tables",  "x-",     NULL};
    int64_t seed = 1;
    if (node_get(root, "scenario") && !node_get(root, "machines"))
        return refuse(c, root->at, "this is a job, not a scenario; run it with 'orrery sweep'");
    TRY(check_scheduling_keys(c, root, "a scenario", KEYS));
    TRY(read_titles(c, root));
    TRY(checker_declare(c, (Symbol){NAMESPACE_GLOBAL, 0, "turn", .kind = SYMBOL_TURN}));
    TRY(declare_functions(c, root, NO_INDEX));
    TRY(declare_enums(c, node_get(root, "enums")));
    TRY(check_time(c, node_get(root, "time")));
    TRY(declare_params(c, node_get(root, "params"), options));
    TRY(read_bound(c, root, "seed", 0, (int64_t)SEED_MAX, &seed));
    c->model->seed = (uint64_t)seed;
    TRY(resolve_regime(c, root, options));
    return read_limits(c, node_get(root, "limits"));
}
