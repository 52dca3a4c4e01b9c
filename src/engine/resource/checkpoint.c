/* Resources between turns, as bytes: each pool's capacity, and each entity's claims. The queues
 * follow from the claims' keys. */
#include <math.h>

#include "engine/resource/claim.h"
#include "world/snapshot.h"

/* A count that no run reaches, so that adding to one that was loaded cannot overflow. */
#define ARRIVALS_MAX (INT64_MAX / 8)

/* The arrival numbers of the claims that hold or queue. */
typedef ARRAY(int64_t) Arrivals;

static bool next_entity(const Partition *part, EntityRef *entity, int64_t *at)
{
    entity->handle = world_next_entity(&part->world, &part->spec.layout, entity->machine, at);
    return entity->handle != HANDLE_NONE;
}

static void save_claim(const Claim *claim, Buffer *buffer)
{
    buffer_put_i64(buffer, handle_id(claim->pool->owner));
    buffer_put_i64(buffer, ((Value){.f = claim->key.priority}).i);
    buffer_put_i64(buffer, claim->key.arrival);
    buffer_put_i64(buffer, claim->amount);
    buffer_put_i64(buffer, claim->held);
    buffer_put_i64(buffer, claim->patience);
    buffer_put_i64(buffer, claim->since);
    buffer_put_i64(buffer, claim->was_granted);
    buffer_put_i64(buffer, claim->is_queued);
}

static void save_holder(const Holder *holder, Buffer *buffer)
{
    buffer_put_i64(buffer, holder->phase);
    buffer_put_i64(buffer, holder->entered);
    buffer_put_i64(buffer, holder->dwell_left);
    for (const Claim *claim = holder->claims; claim; claim = claim->next)
        save_claim(claim, buffer);
}

/* A resource with no owner needs no entry, as its capacity is worked out when it is next served. */
static void save_capacities(Partition *part, uint32_t machine, Buffer *buffer)
{
    const MachineResources *uses = &part->model->resources.machines[machine];
    int64_t at = 0;
    for (EntityRef owner = {machine, 0}; uses->owned_count > 0 && next_entity(part, &owner, &at);)
        for (uint32_t i = uses->first_owned; i < uses->first_owned + uses->owned_count; i++)
            buffer_put_i64(buffer, pool_of(part, i, owner.handle)->capacity);
}

static void save_holders(Partition *part, uint32_t machine, Buffer *buffer)
{
    int64_t at = 0;
    for (EntityRef entity = {machine, 0};
         part->model->resources.machines[machine].holds && next_entity(part, &entity, &at);)
        save_holder(holder_of(part, entity), buffer);
}

void resources_save(Partition *part, Buffer *buffer)
{
    if (!part->resources)
        return;
    assert(!part->resources->first_changed && part->resources->reviews.count == 0);
    buffer_put_i64(buffer, part->resources->arrivals);
    for (size_t i = 0; i < part->machines.count; i++)
        save_capacities(part, part->machines.items[i], buffer);
    for (size_t i = 0; i < part->machines.count; i++)
        save_holders(part, part->machines.items[i], buffer);
}

static bool load_capacities(Partition *part, uint32_t machine, Reader *reader)
{
    const MachineResources *uses = &part->model->resources.machines[machine];
    int64_t at = 0;
    for (EntityRef owner = {machine, 0}; uses->owned_count > 0 && next_entity(part, &owner, &at);) {
        for (uint32_t i = uses->first_owned; i < uses->first_owned + uses->owned_count; i++) {
            Pool *pool = pool_new(part, i, owner.handle);
            if (!pool)
                return false;
            pool->capacity = reader_i64(reader, 0, INT64_MAX);
            pool->is_stale = false;
            part->resources->runtimes[i].pools[handle_row(owner.handle)] = pool;
        }
    }
    return true;
}

/* A dropped owner's pool gives nothing out, so each claim on one may have a pool to itself. */
static Pool *load_pool(Partition *part, uint32_t resource, Reader *reader)
{
    uint32_t machine = part->model->resources.items[resource].owner;
    if (machine == NO_OWNER)
        return pool_of(part, resource, reader_i64(reader, 0, 0));
    Handle owner = world_load_handle(&part->world, machine, reader);
    reader->failed |= owner == HANDLE_NONE;
    if (!reader->failed && world_is_live(&part->world, &part->spec.layout, machine, owner))
        return pool_of(part, resource, owner);
    Pool *pool = pool_new(part, resource, owner);
    if (pool)
        pool->is_orphan = true;
    return pool;
}

static Claim *load_claim(Partition *part, EntityRef entity, uint32_t hold, Reader *reader,
                         Arrivals *arrivals)
{
    const Resources *declared = &part->model->resources;
    Pool *pool = load_pool(part, declared->holds[hold].resource, reader);
    Claim *claim = pool ? claim_new(part, entity, pool) : NULL;
    if (!claim)
        return NULL;
    claim->hold = hold;
    claim->key.priority = ((Value){.i = (int64_t)reader_u64(reader)}).f;
    reader->failed |= isnan(claim->key.priority);
    claim->key.arrival = reader_i64(reader, 0, ARRIVALS_MAX);
    claim->amount = reader_i64(reader, 0, INT64_MAX);
    int64_t held = reader_i64(reader, 0, claim->amount);
    claim->patience =
        reader_i64(reader, part->program->resources.abandon[hold] ? 0 : TURN_FOREVER, TURN_FOREVER);
    claim->since = reader_i64(reader, 0, part->world.turn);
    claim->was_granted = reader_i64(reader, 0, 1);
    bool queued = reader_i64(reader, 0, held < claim->amount);
    reader->failed |= held > INT64_MAX - pool->in_use ||
                      (claim->was_granted && held != (queued ? 0 : claim->amount));
    if (reader->failed || (held == 0 && !queued))
        return claim;
    bool placed = array_push(arrivals, claim->key.arrival) &&
                  claim_hold(part, claim, held, claim->key) &&
                  (!queued || claim_join_queue(part, claim));
    return placed ? claim : NULL;
}

static bool load_holder(Partition *part, EntityRef entity, Reader *reader, Arrivals *arrivals)
{
    Holder *holder = holder_of(part, entity);
    holder->state = part->world.tables[entity.machine].state[handle_row(entity.handle)];
    StateHolds holds = part->model->resources.states[holder->state];
    holder->phase = (uint8_t)reader_i64(reader, PHASE_NEW, PHASE_RUNNING);
    holder->entered = reader_i64(reader, 0, part->world.turn);
    holder->dwell_left = reader_i64(reader, holder->phase == PHASE_PAUSED, TURN_FOREVER);
    bool waits = holder->phase == PHASE_WAITING || holder->phase == PHASE_PAUSED;
    bool is_passive = part->model->schema.states[holder->state].passive;
    reader->failed |=
        holder->phase == PHASE_MOVED || (waits && holds.count == 0) ||
        (holder->phase == PHASE_PAUSED && is_passive && holder->dwell_left != TURN_FOREVER);
    Claim **end = &holder->claims;
    for (uint32_t i = 0; holder->phase != PHASE_NEW && i < holds.count; i++, end = &(*end)->next)
        if (!(*end = load_claim(part, entity, holds.first + i, reader, arrivals)))
            return false;
    return true;
}

static bool load_holders(Partition *part, uint32_t machine, Reader *reader, Arrivals *arrivals)
{
    int64_t at = 0;
    for (EntityRef entity = {machine, 0}; part->model->resources.machines[machine].holds &&
                                          !reader->failed && next_entity(part, &entity, &at);)
        if (!load_holder(part, entity, reader, arrivals))
            return false;
    return true;
}

static int compare_arrivals(const void *one, const void *other)
{
    int64_t first = *(const int64_t *)one, second = *(const int64_t *)other;
    return (first > second) - (first < second);
}

/* The queues find a claim by its key, so no arrival may be shared, nor be given again later. */
static bool are_distinct_and_past(Arrivals *arrivals, int64_t next)
{
    if (arrivals->count == 0)
        return true;
    qsort(arrivals->items, arrivals->count, sizeof(int64_t), compare_arrivals);
    for (size_t i = 1; i < arrivals->count; i++)
        if (arrivals->items[i] == arrivals->items[i - 1])
            return false;
    return arrivals->items[arrivals->count - 1] < next;
}

bool resources_load(Partition *part, Reader *reader)
{
    if (!part->resources)
        return true;
    part->resources->arrivals = reader_i64(reader, 0, ARRIVALS_MAX);
    Arrivals arrivals = {0};
    bool loaded = true;
    for (size_t i = 0; loaded && i < part->machines.count; i++)
        loaded = load_capacities(part, part->machines.items[i], reader);
    for (size_t i = 0; loaded && i < part->machines.count; i++)
        loaded = load_holders(part, part->machines.items[i], reader, &arrivals);
    reader->failed |= !are_distinct_and_past(&arrivals, part->resources->arrivals);
    array_free(&arrivals);
    return loaded;
}
