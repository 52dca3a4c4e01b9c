/* The threads that one partition may use. The engine starts none of its own. */
#ifndef ORRERY_BASE_TEAM_H
#define ORRERY_BASE_TEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What two lanes write should lie this many bytes apart, as a CPU fetches cache lines in pairs. */
enum { LANES_APART = 128 };

typedef void LaneFunction(void *context, uint32_t lane);

typedef struct Team Team;
struct Team {
    uint32_t size;
    /* Runs `function` on every lane at once, with the caller as lane 0, and waits for all. */
    void (*run)(Team *team, LaneFunction *function, void *context);
    /* Within such a function, waits until every lane has called it. */
    void (*barrier)(Team *team);
    /* Whether all other lanes have called it, so that the caller would not have to wait. */
    bool (*others_wait)(const Team *team);
    /* Within such a function, one lane raises a count, and others wait until it is at least so
     * much. */
    void (*announce)(Team *team, _Atomic size_t *count, size_t value);
    void (*await)(Team *team, const _Atomic size_t *count, size_t least);
    /* A clock, by which the engine judges whether the lanes pay. */
    double (*seconds)(void);
};

/* As team->run. With no team, the caller is the only lane. */
static inline void team_run(Team *team, LaneFunction *function, void *context)
{
    if (team)
        team->run(team, function, context);
    else
        function(context, 0);
}

static inline uint32_t team_size(const Team *team)
{
    return team ? team->size : 1;
}

/* Cuts items into chunks that are as equal as they can be. */
static inline size_t chunk_first_item(size_t items, size_t chunks, size_t chunk)
{
    return items * chunk / chunks;
}

#endif
