/* Reading a run's settings, once the engine has worked them out, by what they are for. */
#ifndef ORRERY_MODEL_SETTINGS_H
#define ORRERY_MODEL_SETTINGS_H

#include "model/model.h"

/* `otherwise` if the scenario does not give it. */
static inline int64_t settings_int(const Value *settings, SettingId id, int64_t otherwise)
{
    return id ? settings[id - 1].i : otherwise;
}

/* The machine's entities at turn 0. */
int64_t settings_count(const Model *model, const Value *settings, uint32_t machine);

#endif
