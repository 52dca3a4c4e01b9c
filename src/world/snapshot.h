/* A world between turns, as bytes. Entities are stored by id, never by row, so the bytes do not
 * depend on how the columns are laid out. */
#ifndef ORRERY_WORLD_SNAPSHOT_H
#define ORRERY_WORLD_SNAPSHOT_H

#include "base/buffer.h"
#include "world/world.h"

void world_save(const World *world, Buffer *buffer);

/* Loads into an empty world, logging nothing. Bytes that world_save cannot have written fail the
 * reader; false means that memory ran out. */
bool world_load(World *world, Reader *reader);

/* Reads an id, and gives its handle. A dropped entity gets a handle that is never live. */
Handle world_load_handle(const World *world, uint32_t machine, Reader *reader);

#endif
