/* Entities in a continuous space. Their coordinates are fields like any others, so a log, a replay
 * and a checkpoint need nothing more.
 *
 * A machine or a state gets an index when code first searches it, and from then on each change is
 * passed on. If memory runs out on the way, the index is thrown away, and the next search makes it
 * again. Answers come from the fields, and in order of id, so they never depend on the index. */
#ifndef ORRERY_WORLD_SPACE_H
#define ORRERY_WORLD_SPACE_H

#include "world/spatial_index.h"
#include "world/world.h"

/* What a world keeps for a machine that is in a space. */
typedef struct Placement {
    SpaceShape shape;
    uint32_t fields[SPACE_MAX_DIMENSIONS]; /* x, y and z */
    SpatialIndex *all;                     /* this and the next are NULL until they are searched */
    SpatialIndex *by_state[];              /* from the machine's first */
} Placement;

/* Puts a machine in its space. False when memory runs out. */
bool world_place(World *world, uint32_t machine, const SpaceShape *shape);
void placement_free(Placement *placement, uint32_t state_count);

/* These tell the indexes of a placed machine what has changed. A machine whose states are searched
 * must list them. */
void space_note_entry(World *world, uint32_t machine, uint32_t state, uint32_t row);
void space_note_exit(World *world, uint32_t machine, uint32_t state, uint32_t row);
void space_note_move(World *world, uint32_t field, uint32_t row);

/* Makes the index that a search needs, so that lanes can then search side by side. False when
 * memory runs out. */
bool space_prepare(World *world, SpaceSearch search);

/* Both search about the entity in the row `centre`, which they leave out, and return false when
 * memory runs out. This one sets `rows` to those at a distance of at most `radius`, by id. */
bool space_near(World *world, SpaceSearch search, uint32_t centre, double radius, RowList *rows,
                SortScratch *scratch);
/* This one finds the closest, the lowest id of equals, or none. */
bool space_nearest(World *world, SpaceSearch search, uint32_t centre, Handle *nearest);

/* Starts to fetch what two entities will read in their steps, if they search as the last one did.
 * Each row is to be given twice: as `later`, and some steps on as `soon`. */
void space_prefetch(const World *world, uint32_t machine, uint32_t soon, uint32_t later);

#endif
