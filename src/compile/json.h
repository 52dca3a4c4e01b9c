/* Builds jansson values without a check at each step. Each function takes over both values, and
 * returns the container, or NULL once anything has failed. jansson passes that failure up, since
 * packing or appending NULL fails too. */
#ifndef ORRERY_COMPILE_JSON_H
#define ORRERY_COMPILE_JSON_H

#include <jansson.h>

static inline json_t *json_appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static inline json_t *json_with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

#endif
