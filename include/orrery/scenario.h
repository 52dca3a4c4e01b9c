/* A YAML scenario, compiled once and started any number of times. */
#ifndef ORRERY_SCENARIO_H
#define ORRERY_SCENARIO_H

#include "orrery/sim.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct orr_scenario orr_scenario;

/* A param and its value, as `--set` takes them. */
typedef struct orr_setting {
    const char *param, *text;
} orr_setting;

/* Reads the file and all that it names, plug-in libraries too. After a failure `scenario` is NULL.
 */
orr_status orr_scenario_load(const char *path, orr_scenario **scenario, orr_error *error);
/* The same, with `count` params set as by orr_scenario_set_text. A file that one of them replaces
 * is never read. */
orr_status orr_scenario_load_with(const char *path, const orr_setting *settings, size_t count,
                                  orr_scenario **scenario, orr_error *error);
/* Free its sims first. Accepts NULL. */
void orr_scenario_free(orr_scenario *scenario);

/* These hold for the sims started afterwards. An int will do for a float param, and a whole float
 * for an int one. A derived param follows the others until it is set itself. */
orr_status orr_scenario_set_int(orr_scenario *scenario, const char *param, int64_t value,
                                orr_error *error);
orr_status orr_scenario_set_double(orr_scenario *scenario, const char *param, double value,
                                   orr_error *error);
orr_status orr_scenario_set_bool(orr_scenario *scenario, const char *param, bool value,
                                 orr_error *error);
/* Sets any param as `--set` does: an enum by its label, and a file by its path, which is loaded
 * here and stays in memory until the scenario is freed. */
orr_status orr_scenario_set_text(orr_scenario *scenario, const char *param, const char *text,
                                 orr_error *error);
/* At most 2^53 - 1. */
orr_status orr_scenario_set_seed(orr_scenario *scenario, uint64_t seed, orr_error *error);

/* Makes a sim and runs its turn 0; `options` may be NULL. It is the run that `orrery run` makes of
 * the same params and seed. Threads may start sims of one scenario side by side. After a failure
 * `sim` is NULL. */
orr_status orr_scenario_start(const orr_scenario *scenario, const orr_options *options,
                              orr_sim **sim, orr_error *error);
/* The same, with a seed and `count` settings that hold for this sim alone, so that threads may
 * start different runs of one scenario. A file param cannot be among them. */
orr_status orr_scenario_start_with(const orr_scenario *scenario, uint64_t seed,
                                   const orr_setting *settings, size_t count,
                                   const orr_options *options, orr_sim **sim, orr_error *error);

/* Gives a JSON object, which lasts as long as the scenario: its `seed`; its `params`, `results` and
 * `series`, in their order; its `time`; and the `warning_count` from loading. See
 * docs/reference/c-api.md. */
orr_status orr_scenario_describe(orr_scenario *scenario, const char **json, orr_error *error);

#ifdef __cplusplus
}
#endif

#endif
