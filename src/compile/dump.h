/* Writes a model as JSON for `--dump`, so that a person or a script can see how a scenario was
 * understood. */
#ifndef ORRERY_COMPILE_DUMP_H
#define ORRERY_COMPILE_DUMP_H

#include "base/buffer.h"
#include "model/model.h"

/* Appends the resolved scenario, its regime and its plan, with a final newline. `settings` is what
 * engine_settings makes of `params`, which engine_check must have passed. It fails only for want of
 * memory. */
orr_status model_dump(const Model *model, uint64_t seed, const Value *params, const Value *settings,
                      Buffer *json, Error *error);

#endif
