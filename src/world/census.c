#include "world/census.h"

#include "world/world.h"

/* This bit of a row's group says that the entity is still in the state that it was created in. It
 * is kept up to date only in the turn of its birth. */
enum { IN_FIRST_STATE = 1 << 15 };

/* `group` is a cell of Census.groups, and `state` counts from the machine's first. */
static uint32_t subset_of(const Census *census, uint32_t group, uint32_t state)
{
    assert(group != 0);
    return (group % IN_FIRST_STATE - 1) * census->per_group + 1 + state * census->state_step;
}

static uint32_t state_at(const World *world, uint32_t machine, uint32_t row)
{
    return world->tables[machine].state[row] - world->layout.schema.machines[machine].first_state;
}

static uint32_t subset_at(const World *world, const Census *census, uint32_t row)
{
    return subset_of(census, census->groups[row], state_at(world, census->grouping->machine, row));
}

static uint32_t find_state_step(const Grouping *grouping, uint32_t per_group)
{
    uint32_t stride = per_group;
    for (uint32_t i = grouping->key_count; i-- > 0; stride *= grouping->keys[i].label_count)
        if (grouping->keys[i].field == STATE_KEY)
            return 1 + stride;
    return 1;
}

static bool order_init(World *world, const Census *census, CensusOrder *order)
{
    order->ends = calloc(census->subset_count, sizeof *order->ends);
    return order->ends && world_add_row_array(world, census->grouping->machine, &order->rows,
                                              sizeof(uint32_t), FILL_ANY);
}

static bool census_init(World *world, const Grouping *grouping, Census *census)
{
    assert(2 * grouping->group_count < IN_FIRST_STATE);
    census->grouping = grouping;
    census->per_group = subsets_per_group(&world->layout.schema.machines[grouping->machine]);
    census->subset_count = 2 * grouping->group_count * census->per_group;
    census->state_step = find_state_step(grouping, census->per_group);
    census->birth_turn = -1;
    census->counts = calloc(census->subset_count, sizeof *census->counts);
    census->entries = calloc(census->subset_count, sizeof *census->entries);
    return census->counts && census->entries &&
           world_add_row_array(world, grouping->machine, &census->groups, sizeof(uint16_t), 0) &&
           order_init(world, census, &census->by_group) &&
           order_init(world, census, &census->by_state);
}

bool censuses_init(World *world)
{
    const Schema *schema = &world->layout.schema;
    if (schema->grouping_count == 0)
        return true;
    world->censuses = calloc(schema->grouping_count, sizeof *world->censuses);
    world->census_backlog = calloc(1, sizeof *world->census_backlog);
    bool made = world->censuses && world->census_backlog;
    for (uint32_t i = 0; made && i < schema->grouping_count; i++)
        made = census_init(world, &schema->groupings[i], &world->censuses[i]);
    return made;
}

void censuses_free(World *world)
{
    for (uint32_t i = 0; world->censuses && i < world->layout.schema.grouping_count; i++) {
        Census *census = &world->censuses[i];
        free(census->counts);
        free(census->entries);
        free(census->by_group.ends);
        free(census->by_state.ends);
    }
    free(world->censuses);
    free(world->census_backlog);
}

/* The machine's next census after `census`, or its first after NULL. NULL if there is no more. */
static Census *next_census(const World *world, uint32_t machine, Census *census)
{
    const Census *end = world->censuses + world->layout.schema.grouping_count;
    for (census = census ? census + 1 : world->censuses; census < end; census++)
        if (census->grouping->machine == machine)
            return census;
    return NULL;
}

/* The position of the entity's label for a field, or -1 if its value is in no bin. */
static int64_t position_by_field(const World *world, const GroupKey *key, uint32_t row)
{
    Value value = world_get(world, &world->layout, key->field, row);
    if (!key->bins)
        return value.i;
    double number = key->type.kind == TYPE_FLOAT ? value.f : (double)value.i;
    int64_t position = -1;
    for (uint32_t i = 0; i < key->label_count; i++) /* with no branch to mispredict */
        position += key->bins[i] <= number;
    return position;
}

static uint16_t find_group(const World *world, const Census *census, uint32_t row)
{
    const Grouping *grouping = census->grouping;
    uint32_t group = 0;
    bool is_outside = false;
    for (uint32_t i = 0; i < grouping->key_count; i++) {
        const GroupKey *key = &grouping->keys[i];
        int64_t position = key->field == STATE_KEY ? 0 : position_by_field(world, key, row);
        is_outside |= position < 0;
        group = group * key->label_count + (position < 0 ? 0 : (uint32_t)position);
    }
    return (uint16_t)(1 + (is_outside ? grouping->group_count + group : group));
}

static void outdate_orders(Census *census)
{
    census->by_group.is_current = census->by_state.is_current = false;
}

void censuses_admit(World *world, uint32_t machine, Handle who)
{
    for (Census *census = NULL; (census = next_census(world, machine, census));) {
        census->groups[handle_row(who)] =
            find_group(world, census, handle_row(who)) | IN_FIRST_STATE;
        uint32_t subset = subset_at(world, census, handle_row(who));
        census->counts[subset]++;
        census->entries[subset]++;
        if (census->birth_turn != world->turn)
            census->first_born = handle_id(who);
        census->birth_turn = world->turn;
        outdate_orders(census);
    }
}

/* IN_FIRST_STATE is read only in the turn of a birth, so changes that are counted in a later turn
 * need not clear it. */
static void count_changes(const World *world, Census *census, const CensusBacklog *backlog)
{
    const Machine *machine = &world->layout.schema.machines[census->grouping->machine];
    bool has_newborns = census->birth_turn == world->turn, has_changed = false;
    for (size_t i = 0; i < backlog->count; i++)
        if (backlog->changes[i].from - machine->first_state < machine->state_count)
            __builtin_prefetch(census->groups + backlog->changes[i].row);
    for (size_t i = 0; i < backlog->count; i++) {
        StateChange change = backlog->changes[i];
        uint32_t from = change.from - machine->first_state;
        if (from >= machine->state_count)
            continue;
        uint32_t left = subset_of(census, census->groups[change.row], from);
        uint32_t entered = left + (uint32_t)(change.to - change.from) * census->state_step;
        if (has_newborns)
            census->groups[change.row] %= IN_FIRST_STATE;
        census->counts[left]--;
        census->counts[entered]++;
        census->entries[entered]++;
        has_changed = true;
    }
    census->by_state.is_current &= !has_changed;
    census->by_group.is_current &= !has_changed || census->state_step == 1;
}

void censuses_catch_up(const World *world)
{
    CensusBacklog *backlog = world->census_backlog;
    if (world->moves || !backlog || backlog->count == 0)
        return;
    for (uint32_t i = 0; i < world->layout.schema.grouping_count; i++)
        count_changes(world, &world->censuses[i], backlog);
    backlog->count = 0;
}

/* A key is often set in on_create, after the entity has entered its first state. So in the turn of
 * its birth, that entry follows the entity from group to group. */
void censuses_change_key(World *world, uint32_t machine, Handle who)
{
    uint32_t row = handle_row(who);
    for (Census *census = NULL; (census = next_census(world, machine, census));) {
        if (census->groups[row] == 0)
            return;
        censuses_catch_up(world);
        uint32_t left = subset_at(world, census, row);
        uint16_t flag = census->groups[row] & IN_FIRST_STATE;
        census->groups[row] = find_group(world, census, row) | flag;
        uint32_t joined = subset_at(world, census, row);
        if (joined == left)
            continue;
        census->counts[left]--;
        census->counts[joined]++;
        if (flag && census->birth_turn == world->turn && handle_id(who) >= census->first_born) {
            census->entries[left]--;
            census->entries[joined]++;
        }
        outdate_orders(census);
    }
}

void censuses_drop(World *world, uint32_t machine, uint32_t row)
{
    censuses_catch_up(world);
    for (Census *census = NULL; (census = next_census(world, machine, census));) {
        census->counts[subset_at(world, census, row)]--;
        outdate_orders(census);
    }
}

uint32_t census_group(const World *world, const Census *census, uint32_t row)
{
    return subset_at(world, census, row) / census->per_group;
}

static bool is_whole_group(const Census *census, uint32_t subset)
{
    return subset % census->per_group == 0;
}

int64_t census_count(const World *world, const Census *census, uint32_t subset)
{
    censuses_catch_up(world);
    if (!is_whole_group(census, subset))
        return census->counts[subset];
    int64_t count = 0;
    for (uint32_t i = 1; i < census->per_group; i++)
        count += census->counts[subset + i];
    return count;
}

int64_t census_entries(const World *world, const Census *census, uint32_t subset)
{
    censuses_catch_up(world);
    return census->entries[subset];
}

/* A counting sort. The counts are known, so it takes one pass, which serves every group. */
static void sort_rows(const World *world, const Census *census, CensusOrder *order)
{
    bool by_group = order == &census->by_group;
    uint32_t start = 0;
    for (uint32_t subset = 0; subset < census->subset_count; subset++) {
        order->ends[subset] = start;
        start += (uint32_t)census->counts[subset];
    }
    int64_t at = 0;
    for (Handle who; (who = world_next_entity(world, &world->layout, census->grouping->machine,
                                              &at)) != HANDLE_NONE;) {
        uint32_t subset = subset_at(world, census, handle_row(who));
        if (by_group)
            subset -= subset % census->per_group;
        order->rows[order->ends[subset]++] = handle_row(who);
    }
    order->is_current = true;
}

/* The subset before this one ends where this one starts. */
static uint32_t start_of(const Census *census, const CensusOrder *order, uint32_t subset)
{
    uint32_t step = order == &census->by_group ? census->per_group : 1;
    return subset == 0 ? 0 : order->ends[subset - step];
}

Handle census_member(const World *world, Census *census, uint32_t subset, uint32_t position)
{
    CensusOrder *order = is_whole_group(census, subset) ? &census->by_group : &census->by_state;
    censuses_catch_up(world);
    if (!order->is_current)
        sort_rows(world, census, order);
    uint32_t at = start_of(census, order, subset) + position;
    assert(at < order->ends[subset]);
    return world_handle(world, &world->layout, census->grouping->machine, order->rows[at]);
}

void censuses_check(const World *world)
{
    censuses_catch_up(world);
    for (uint32_t i = 0; i < world->layout.schema.grouping_count; i++) {
        const Census *census = &world->censuses[i];
        uint32_t machine = census->grouping->machine;
        int64_t at = 0;
        int64_t balance = 0; /* of the subsets' numbers, as rows and as counts add them up */
        for (Handle who;
             (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;) {
            assert(census->groups[handle_row(who)] % IN_FIRST_STATE ==
                   find_group(world, census, handle_row(who)));
            balance += subset_at(world, census, handle_row(who));
        }
        for (uint32_t subset = 0; subset < census->subset_count; subset++)
            balance -= subset * census->counts[subset];
        assert(balance == 0);
        (void)balance;
    }
}
