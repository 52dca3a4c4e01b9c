/* The invariants of a world between turns. Each check recounts from the columns what the world
 * otherwise keeps up to date a change at a time. */
#include <string.h>

#include "world/inverse.h"
#include "world/links.h"
#include "world/mutate.h"

#ifdef NDEBUG

void world_check(const World *world)
{
    (void)world;
}

#else

static bool is_live_row(const World *world, uint32_t machine, uint32_t row)
{
    return world_handle(world, &world->layout, machine, row) != HANDLE_NONE;
}

static void check_ids(const World *world, uint32_t machine)
{
    const EntityTable *table = &world->tables[machine];
    assert(table->count == table->live);
    assert(table->live + table->free_rows.count == table->rows && table->rows <= table->capacity);
    int64_t at = 0, count = 0, last_id = -1;
    for (Handle who; (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;
         count++) {
        assert(handle_id(who) > last_id && handle_id(who) < table->next_id);
        last_id = handle_id(who);
    }
    assert(count == table->count);
}

static void check_states(const World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
    const EntityTable *table = &world->tables[machine];
    size_t members = 0;
    for (uint32_t i = 0; i < about->state_count; i++)
        members += world->members[about->first_state + i].count;
    assert(members == table->count);
    for (uint32_t row = 0; row < table->rows; row++) {
        if (!is_live_row(world, machine, row))
            continue;
        assert(table->state[row] - about->first_state < about->state_count);
        const StateMembers *state = &world->members[table->state[row]];
        assert(state->count > 0);
        assert(!about->lists_states || (table->member_at[row] < state->count &&
                                        state->items[table->member_at[row]] == row));
    }
}

/* Returns how many point at the entity. */
static uint32_t check_referrers(const Column *column, Handle target)
{
    uint32_t length = inverse_length(column, handle_row(target));
    uint32_t first = inverse_first(column, handle_row(target));
    for (uint32_t row = first, left = length; left > 0; left--) {
        uint32_t next = column->links[row].next;
        assert(column->values[row].i == target && column->links[next].previous == row);
        assert((next == first) == (left == 1));
        row = next;
    }
    return length;
}

static void check_inverse(const World *world, uint32_t field)
{
    const Layout *layout = &world->layout;
    const Field *about = &layout->schema.fields[field];
    const Column *column = &world->columns[field];
    int64_t at = 0, listed = 0, pointing = 0;
    for (Handle target;
         (target = world_next_entity(world, layout, about->type.machine, &at)) != HANDLE_NONE;)
        listed += check_referrers(column, target);
    for (uint32_t row = 0; row < world->tables[about->machine].rows; row++)
        pointing += world_is_live(world, layout, about->type.machine, column->values[row].i);
    assert(listed == pointing);
}

/* Returns how many elements they hold. */
static int64_t check_lists(const World *world, uint32_t field)
{
    int64_t elements = 0;
    for (uint32_t row = 0; row < world->tables[world->layout.schema.fields[field].machine].rows;
         row++) {
        const List *list = &world->columns[field].lists[row];
        assert(list->count <= list->capacity && (list->capacity & (list->capacity - 1)) == 0);
        elements += list->count;
    }
    return elements;
}

/* Returns how many links the side lists. */
static int64_t check_side(const World *world, uint32_t side, uint32_t opposite)
{
    const Layout *layout = &world->layout;
    uint32_t machine = side_owner(&layout->schema, side), width = side_width(layout, side);
    int64_t at = 0, count = 0;
    for (Handle who; (who = world_next_entity(world, layout, machine, &at)) != HANDLE_NONE;) {
        const LinkSet *set = &world->links[side].sets[handle_row(who)];
        for (uint32_t i = 0; i < set->count; i++, count++) {
            const Value *link = link_set_at(set, width, i);
            Handle other = link_key_handle(link->i);
            assert(i == 0 || link_set_at(set, width, i - 1)->i < link->i);
            assert(world_is_live(world, layout, side_other(&layout->schema, side), other));
            const Value *twin = link_set_find(&world->links[opposite].sets[handle_row(other)],
                                              width, link_key(who));
            assert(twin && twin != link &&
                   memcmp(twin + 1, link + 1, (width - 1) * sizeof *link) == 0);
        }
    }
    return count;
}

/* Each link is at both its ends, with the same fields. */
static void check_links(const World *world)
{
    const Schema *schema = &world->layout.schema;
    int64_t ends = 0;
    for (uint32_t i = 0; i < schema->network_count; i++) {
        uint32_t out = side_outgoing(i), in = side_incoming(schema, i);
        if (network_changes(schema, i))
            ends += check_side(world, out, in) + (in == out ? 0 : check_side(world, in, out));
    }
    assert(ends == 2 * world->link_count);
}

void world_check(const World *world)
{
    const Schema *schema = &world->layout.schema;
    int64_t live = 0, elements = 0;
    for (uint32_t machine = 0; machine < schema->machine_count; machine++) {
        check_ids(world, machine);
        check_states(world, machine);
        live += world->tables[machine].live;
    }
    for (uint32_t field = 0; field < schema->field_count; field++) {
        if (schema->fields[field].kind == FIELD_INVERTED)
            check_inverse(world, field);
        if (schema->fields[field].kind == FIELD_LIST)
            elements += check_lists(world, field);
    }
    assert(live == world->live && elements == world->elements);
    censuses_check(world);
    check_links(world);
}

#endif
