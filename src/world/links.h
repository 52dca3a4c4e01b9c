/* The links of a world's networks: reading them, and every change to them. model/network.h says
 * what a side is.
 *
 * An entity's links are always in order of the id at their far end. So what a model sees of them
 * depends on which links there are, and never on how they came to be. A link's fields are kept at
 * both its ends, where a loop over an entity's links finds them side by side. */
#ifndef ORRERY_WORLD_LINKS_H
#define ORRERY_WORLD_LINKS_H

#include "base/buffer.h"
#include "model/network.h"
#include "world/link_set.h"
#include "world/topology.h"
#include "world/world.h"

typedef struct LinkTable {
    LinkSet *sets; /* by row, if the network changes */

    /* If it does not, the entity i has the slots from starts[i] up to starts[i + 1]. */
    uint32_t *starts;
    uint32_t *others;     /* by slot */
    Value *values;        /* by slot, and then by field */
    uint32_t owner_count; /* Entities that were spawned later have no links. */
} LinkTable;

/* One link as seen from one end, or -1 for none. In a fixed network it is a slot. In one that
 * changes it is the rows of its ends, so that it stays the same while other links come and go. */
typedef int64_t LinkRef;

/* These three belong to a world's own life. The first is false when memory runs out. */
bool world_init_links(World *world);
void world_release_links(World *world);
void world_drop_links(World *world, uint32_t machine, Handle who);

/* Gives a fixed network its links, with their fields at zero. The edges are ordered as those of
 * InitialLinks are. False when memory runs out. */
bool world_fix_links(World *world, uint32_t network, const Edge *edges, size_t count);
/* The same for links that go both ways. The world takes the lists' memory, even if it fails. */
bool world_fix_link_lists(World *world, uint32_t network, LinkLists lists);

/* These two take live entities of a network that changes. There must be no such link yet, and
 * `source` and `target` must be two entities. False when memory runs out. */
bool world_link(World *world, uint32_t network, Handle source, Handle target);
/* Returns whether the link was there. */
bool world_unlink(World *world, uint32_t network, Handle source, Handle target);
/* The link must be there. `field` is a number from the schema. */
void world_set_link_field(World *world, uint32_t field, Handle source, Handle target, Value value);

/* Calls `put` with each word that describes the networks that change. The state hash and the
 * checkpoint are both made of these, in the order that docs/reference/format.md gives. */
void world_export_links(const World *world, void (*put)(void *context, int64_t word),
                        void *context);
void world_save_links(const World *world, Buffer *buffer);
/* False when memory runs out. Anything else that is wrong fails the reader. */
bool world_load_links(World *world, Reader *reader);

/* Keys are in order of id, and hold the row too. */
ALWAYS_INLINE int64_t link_key(Handle other)
{
    return other + ((int64_t)handle_row(other) << HANDLE_ROW_BITS);
}

ALWAYS_INLINE Handle link_key_handle(int64_t key)
{
    return key - ((int64_t)handle_row(key) << HANDLE_ROW_BITS);
}

ALWAYS_INLINE bool side_changes(const Layout *layout, uint32_t side)
{
    return network_changes(&layout->schema, side_network(side));
}

/* The words of one link in a LinkSet. */
ALWAYS_INLINE uint32_t side_width(const Layout *layout, uint32_t side)
{
    return 1 + layout->schema.networks[side_network(side)].field_count;
}

/* An entity's links are at the cursors from `first` up to `end`. */
typedef struct LinkSpan {
    uint32_t first, end;
} LinkSpan;

ALWAYS_INLINE LinkSpan world_links_of(const World *world, const Layout *layout, uint32_t side,
                                      Handle owner)
{
    const LinkTable *table = &world->links[side];
    if (side_changes(layout, side))
        return (LinkSpan){0, table->sets[handle_row(owner)].count};
    if (UNLIKELY(owner >= table->owner_count))
        return (LinkSpan){0, 0};
    return (LinkSpan){table->starts[owner], table->starts[owner + 1]};
}

/* The entity at the far end of the link at a cursor. */
ALWAYS_INLINE Handle world_linked_at(const World *world, const Layout *layout, uint32_t side,
                                     Handle owner, uint32_t cursor)
{
    const LinkTable *table = &world->links[side];
    if (!side_changes(layout, side))
        return table->others[cursor];
    return link_key_handle(
        link_set_at(&table->sets[handle_row(owner)], side_width(layout, side), cursor)->i);
}

ALWAYS_INLINE LinkRef link_between(Handle owner, Handle other)
{
    return (LinkRef)handle_row(owner) << HANDLE_ROW_BITS | handle_row(other);
}

ALWAYS_INLINE LinkRef world_link_at(const World *world, const Layout *layout, uint32_t side,
                                    Handle owner, uint32_t cursor)
{
    if (!side_changes(layout, side))
        return cursor;
    return link_between(owner, world_linked_at(world, layout, side, owner, cursor));
}

/* `other` must not be none. */
ALWAYS_INLINE LinkRef world_find_link(const World *world, const Layout *layout, uint32_t side,
                                      Handle owner, Handle other)
{
    const LinkTable *table = &world->links[side];
    if (side_changes(layout, side))
        return link_set_find(&table->sets[handle_row(owner)], side_width(layout, side),
                             link_key(other))
                   ? link_between(owner, other)
                   : -1;
    LinkSpan span = world_links_of(world, layout, side, owner);
    uint32_t low = span.first, length = span.end - span.first;
    for (; length > 1; length -= length / 2)
        low += table->others[low + length / 2] <= other ? length / 2 : 0;
    return length > 0 && table->others[low] == other ? (LinkRef)low : -1;
}

ALWAYS_INLINE Handle world_link_other(const World *world, const Layout *layout, uint32_t side,
                                      LinkRef link)
{
    if (!side_changes(layout, side))
        return world->links[side].others[link];
    return world_handle(world, layout, side_other(&layout->schema, side), handle_row(link));
}

/* The link's fields, or NULL if it has been removed. */
ALWAYS_INLINE Value *world_link_values(const World *world, const Layout *layout, uint32_t side,
                                       LinkRef link)
{
    const LinkTable *table = &world->links[side];
    uint32_t width = side_width(layout, side);
    if (!side_changes(layout, side))
        return &table->values[link * (width - 1)];
    Value *words = link_set_find(&table->sets[link >> HANDLE_ROW_BITS], width,
                                 link_key(world_link_other(world, layout, side, link)));
    return words ? words + 1 : NULL;
}

/* Fetches where the links of the row `later` lie, and the first links of the row `sooner`. */
ALWAYS_INLINE void world_prefetch_links(const World *world, const Layout *layout, uint32_t side,
                                        uint32_t later, uint32_t sooner)
{
    const LinkTable *table = &world->links[side];
    if (side_changes(layout, side)) {
        __builtin_prefetch(table->sets + later);
        link_set_prefetch(&table->sets[sooner], side_width(layout, side));
    } else if (later < table->owner_count && sooner < table->owner_count) {
        __builtin_prefetch(table->starts + later);
        __builtin_prefetch(table->others + table->starts[sooner]);
    }
}

#endif
