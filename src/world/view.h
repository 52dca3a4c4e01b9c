/* A world as those outside the engine see it: entities by id, and changes as log rows. */
#ifndef ORRERY_WORLD_VIEW_H
#define ORRERY_WORLD_VIEW_H

#include "base/value.h"
#include "model/schema.h"
#include "world/log.h"

typedef struct World World;

/* An empty world for one partition; NULL when memory runs out. The schema must outlive it and be
 * consistent. For a replay it must say which machines are `droppable`, but it may leave out the
 * inverses and the lists of each state's members. */
World *world_new(const Schema *schema, uint32_t partition);
void world_free(World *world);

/* Applies rows [first, end) through the functions that a live run uses. Any row may be damaged:
 * one that cannot follow from those before it gives ORR_DAMAGED, with its index in `failed_at`. */
orr_status world_apply(World *world, const LogBlock *block, uint32_t first, uint32_t end,
                       uint32_t *failed_at, Error *error);

uint64_t world_state_hash(const World *world);

/* The lowest live id that is at least `from`, or -1. */
int64_t world_next_id(const World *world, uint32_t machine, int64_t from);

/* Of a live entity. An entity within a value is its id, or -1. */
uint32_t world_state_of(const World *world, uint32_t machine, int64_t id);
int64_t world_wake_of(const World *world, uint32_t machine, int64_t id);
Value world_field_of(const World *world, uint32_t field, int64_t id);
uint32_t world_length_of(const World *world, uint32_t list, int64_t id);
Value world_element_of(const World *world, uint32_t list, int64_t id, uint32_t index);

/* The links that leave an entity. For a fixed network it need not exist in this world. */
uint32_t world_degree_of(const World *world, uint32_t network, int64_t id);
/* Returns the id at the far end of one of them, and points `values` at its fields. */
int64_t world_link_of(const World *world, uint32_t network, int64_t id, uint32_t index,
                      const Value **values);

#endif
