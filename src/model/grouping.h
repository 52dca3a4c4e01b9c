/* The groups into which `by` sorts the entities of a machine, or `record` the values of a tally. */
#ifndef ORRERY_MODEL_GROUPING_H
#define ORRERY_MODEL_GROUPING_H

#include "model/schema.h"

#define STATE_KEY UINT32_MAX
#define NO_KEY_FIELD (UINT32_MAX - 1)

/* One of the things by which groups differ. */
typedef struct GroupKey {
    const char *name;
    uint32_t field; /* or STATE_KEY; or NO_KEY_FIELD, for a tally whose group is worked out */
    Type type;
    const char *const *labels;
    uint32_t label_count;
    const double *bins; /* for a number: the lower end of each label's bin, rising */
} GroupKey;

/* There is a group for each combination of the keys' labels, with the last key varying fastest.
 * With no keys there is one group, which holds everything. */
typedef struct Grouping {
    uint32_t machine;
    const GroupKey *keys;
    uint32_t key_count, group_count;
} Grouping;

/* Says which group of which measure a series or a result is. It is zeroed for any other. */
typedef struct GroupOfMeasure {
    const char *measure;
    const GroupKey *keys;
    uint32_t key_count, group;
} GroupOfMeasure;

/* The position of a group's label among those of keys[key]. */
static inline uint32_t group_position(const GroupKey *keys, uint32_t key_count, uint32_t group,
                                      uint32_t key)
{
    for (uint32_t later = key_count - 1; later > key; later--)
        group /= keys[later].label_count;
    return group % keys[key].label_count;
}

static inline const char *group_label(const GroupOfMeasure *of, uint32_t key)
{
    return of->keys[key].labels[group_position(of->keys, of->key_count, of->group, key)];
}

/* A subset is a whole group, or its members in one state. Each group's subsets are numbered in a
 * row: first the whole, then one for each state of the machine. */
static inline uint32_t subsets_per_group(const Machine *machine)
{
    return machine->state_count + 1;
}

#endif
