#include "world/inverse_rank.h"

#include "world/inverse.h"

/* A walk of up to this many links is as quick as the index. */
enum { SHORT_WALK = 32 };

_Static_assert(SHORT_WALK / 2 > INVERSE_LONG,
               "an index is given up before its inverse is too short to tell it of changes");

/* A member that leaves keeps its slot, and stops being counted. The counts are a Fenwick tree: slot
 * i, from 1, counts those still present among the lowest_bit(i) slots that end with it. */
typedef struct RankSlot {
    uint32_t row, count;
} RankSlot;

typedef struct RankIndex {
    Handle owner; /* shows if the index was made for an earlier entity in the same row */
    ARRAY(RankSlot) slots;
} RankIndex;

typedef struct InverseRanks {
    ARRAY(RankIndex) indexes; /* by the row pointed at; one with no slots is not in use */
    ARRAY(uint32_t) slot_of;  /* by the row that points, if its inverse has an index */
    bool is_complete;         /* every long inverse has one */
} InverseRanks;

static size_t lowest_bit(size_t number)
{
    return number & -number;
}

static Handle owner_handle(const World *world, uint32_t field, uint32_t owner)
{
    return world_handle(world, &world->layout, world->layout.schema.fields[field].type.machine,
                        owner);
}

/* NULL unless the owner has an index in use. */
static RankIndex *find_index(const World *world, uint32_t field, uint32_t owner)
{
    const InverseRanks *ranks = world->columns[field].ranks;
    RankIndex *index = ranks && owner < ranks->indexes.count ? &ranks->indexes.items[owner] : NULL;
    return index && index->slots.count > 0 && index->owner == owner_handle(world, field, owner)
               ? index
               : NULL;
}

/* If memory runs out, the index is given up. */
static bool append(InverseRanks *ranks, RankIndex *index, uint32_t row)
{
    size_t slot = index->slots.count + 1;
    uint32_t count = 1;
    for (size_t child = slot - 1; child > slot - lowest_bit(slot); child -= lowest_bit(child))
        count += index->slots.items[child - 1].count;
    if (!array_reserve(&ranks->slot_of, (size_t)row + 1) ||
        !array_push(&index->slots, (RankSlot){row, count})) {
        array_free(&index->slots);
        return false;
    }
    ranks->slot_of.items[row] = (uint32_t)slot;
    return true;
}

static RankIndex *build_index(World *world, uint32_t field, uint32_t owner)
{
    Column *column = &world->columns[field];
    if (!column->ranks && !(column->ranks = calloc(1, sizeof *column->ranks)))
        return NULL;
    InverseRanks *ranks = column->ranks;
    while (ranks->indexes.count <= owner)
        if (!array_push(&ranks->indexes, (RankIndex){0}))
            return NULL;
    RankIndex *index = &ranks->indexes.items[owner];
    index->owner = owner_handle(world, field, owner);
    index->slots.count = 0;
    for (InverseWalk walk = inverse_walk(column, owner); inverse_walk_has_next(walk);)
        if (!append(ranks, index, inverse_walk_next(column, &walk)))
            return NULL;
    return index;
}

static uint32_t search(const RankIndex *index, uint32_t position)
{
    size_t passed = 0;
    for (size_t step = (size_t)1 << (63 - __builtin_clzll(index->slots.count)); step > 0;
         step /= 2) {
        if (passed + step <= index->slots.count &&
            index->slots.items[passed + step - 1].count <= position) {
            passed += step;
            position -= index->slots.items[passed - 1].count;
        }
    }
    return index->slots.items[passed].row;
}

static uint32_t walk_links(const InverseLinks *links, uint32_t row, uint32_t steps, bool forwards)
{
    for (; steps > 0; steps--)
        row = forwards ? links[row].next : links[row].previous;
    return row;
}

uint32_t world_referrer_at(World *world, uint32_t field, uint32_t owner, uint32_t position)
{
    const Column *column = &world->columns[field];
    assert(position < inverse_length(column, owner));
    uint32_t after = inverse_length(column, owner) - 1 - position;
    if (after <= SHORT_WALK && after < position)
        return walk_links(column->links, inverse_first(column, owner), after + 1, false);
    if (position <= SHORT_WALK)
        return walk_links(column->links, inverse_first(column, owner), position, true);
    const RankIndex *index = find_index(world, field, owner);
    assert(index || !world->moves);
    if (!index)
        index = build_index(world, field, owner);
    return index ? search(index, position) : NO_ROW;
}

bool inverse_ranks_complete(World *world, uint32_t field)
{
    Column *column = &world->columns[field];
    if (!column->ranks && !(column->ranks = calloc(1, sizeof *column->ranks)))
        return false;
    uint32_t owners = world->tables[world->layout.schema.fields[field].type.machine].rows;
    for (uint32_t owner = 0; !column->ranks->is_complete && owner < owners; owner++)
        if (inverse_length(column, owner) > SHORT_WALK && !find_index(world, field, owner) &&
            !build_index(world, field, owner))
            return false;
    return column->ranks->is_complete = true;
}

void inverse_ranks_add(World *world, uint32_t field, uint32_t owner, uint32_t row)
{
    RankIndex *index = find_index(world, field, owner);
    const Column *column = &world->columns[field];
    if (index ? !append(column->ranks, index, row) : inverse_length(column, owner) > SHORT_WALK)
        column->ranks->is_complete = false;
}

/* Once most slots are vacant the index is given up, to be made afresh if it is wanted again. */
void inverse_ranks_remove(World *world, uint32_t field, uint32_t owner, uint32_t row)
{
    const Column *column = &world->columns[field];
    RankIndex *index = find_index(world, field, owner);
    if (!index)
        return;
    for (size_t slot = column->ranks->slot_of.items[row]; slot <= index->slots.count;
         slot += lowest_bit(slot))
        index->slots.items[slot - 1].count--;
    if (index->slots.count > 2 * (size_t)inverse_length(column, owner)) {
        array_free(&index->slots);
        column->ranks->is_complete = false;
    }
}

void inverse_ranks_free(InverseRanks *ranks)
{
    if (!ranks)
        return;
    for (size_t i = 0; i < ranks->indexes.count; i++)
        array_free(&ranks->indexes.items[i].slots);
    array_free(&ranks->indexes);
    array_free(&ranks->slot_of);
    free(ranks);
}
