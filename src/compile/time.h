/* Real time, and the reading of durations.
 *
 * The engine knows only turns. With `time`, a scenario writes its durations in units, and the
 * functions here are the one place where they become turns. */
#ifndef ORRERY_COMPILE_TIME_H
#define ORRERY_COMPILE_TIME_H

#include "compile/check_code.h"

typedef enum DurationKind {
    DURATION_DWELL, /* lasts at least one turn */
    DURATION_DELAY, /* may be 0 */
    DURATION_MOMENT /* a time since the start, whose rounding does not add up */
} DurationKind;

/* Reads the unit, the resolution and the start into the model. `map` may be NULL. */
orr_status check_time(Checker *c, const YamlNode *map);

/* Gives the value of `time` or of a constant such as `hour`, or NULL if the name is neither. The
 * caller must have looked for the scenario's own meanings first. */
orr_status check_time_name(Checker *c, const Syntax *name, const Expr **value);

/* "hour" for "hours", if the scenario has that constant; otherwise NULL. */
const char *time_unit_of_plural(const Checker *c, const char *name);

/* Bounds a float duration by one that outlasts any run, so that even .inf can become turns. */
orr_status expr_cap_duration(Checker *c, const Expr **duration);
/* Makes a number that the scenario wrote as a duration into an int of turns. */
orr_status expr_to_turns(Checker *c, const Expr **duration, DurationKind kind, const char *what);
/* Makes an int of turns into what the scenario reads: with `time`, a float of units. */
orr_status expr_from_turns(Checker *c, const Expr **turns);

/* These two give turns, and leave their result alone if `node` is NULL. */
orr_status read_duration(Checker *c, const YamlNode *node, DurationKind kind, const char *what,
                         const Expr **turns);
/* A setting such as `every` or `warmup`. `name` must be a literal. */
orr_status read_duration_setting(Checker *c, const YamlNode *node, const char *name, SettingId *id);

/* Reads `turns` or the `until` of `time`, and applies --turns or --until. */
orr_status check_last_turn(Checker *c, const YamlNode *root, const CompileOptions *options);

#endif
