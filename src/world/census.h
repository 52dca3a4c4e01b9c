/* A census counts a machine's entities by group and by state. It hears of every change, so
 * reading a count takes no pass over the entities. */
#ifndef ORRERY_WORLD_CENSUS_H
#define ORRERY_WORLD_CENSUS_H

#include "model/grouping.h"
#include "world/handle.h"
#include "world/view.h"

/* The rows in order of subset, and then of id. It is sorted only when a member is asked for. */
typedef struct CensusOrder {
    uint32_t *rows;
    uint32_t *ends; /* by subset */
    bool is_current;
} CensusOrder;

/* The entities that lie below a lowest bin belong to no group. They are counted in a second set of
 * subsets, after the real ones, so that no change needs a special case for them. */
typedef struct Census {
    const Grouping *grouping;
    uint32_t per_group, subset_count;
    uint32_t state_step; /* from an entity's subset to that which the next state would give it */
    /* By row: 1 + the group that it would have in the machine's first state, or 0 until it is
     * admitted. So a change of state only reads it, and it is narrow enough to stay in a cache. */
    uint16_t *groups;
    int64_t *counts, *entries;      /* by subset; those of whole groups are unused */
    int64_t birth_turn, first_born; /* the latest turn with an admission, and the first id in it */
    CensusOrder by_group, by_state;
} Census;

/* A change of state needs the entity's group, which in a large world is a cache miss. So changes
 * wait here until a count is needed or there are many, and their misses then overlap. */
enum { CENSUS_MOST_WAITING = 256 };

typedef struct StateChange {
    uint32_t row;
    uint16_t from, to;
} StateChange;

typedef struct CensusBacklog {
    size_t count;
    StateChange changes[CENSUS_MOST_WAITING];
} CensusBacklog;

/* Gives the world a census for each grouping. False when memory runs out. */
bool censuses_init(World *world);
void censuses_free(World *world);

/* world/mutate.h calls these for a machine that is grouped. */
void censuses_admit(World *world, uint32_t machine, Handle who);
void censuses_change_key(World *world, uint32_t machine, Handle who);
/* This one comes before the row is cleared. */
void censuses_drop(World *world, uint32_t machine, uint32_t row);

/* Counts the changes of state that are waiting. The functions below call it themselves. On a lane
 * it does nothing, because lanes share the censuses, so call it before they start. */
void censuses_catch_up(const World *world);

/* It is past the last group for an entity that is in none. */
uint32_t census_group(const World *world, const Census *census, uint32_t row);
int64_t census_count(const World *world, const Census *census, uint32_t subset);
/* How many have entered a subset that is of one state. */
int64_t census_entries(const World *world, const Census *census, uint32_t subset);
/* `position` must be below the subset's count. */
Handle census_member(const World *world, Census *census, uint32_t subset, uint32_t position);

/* Asserts that the counts agree with the columns. */
void censuses_check(const World *world);

#endif
