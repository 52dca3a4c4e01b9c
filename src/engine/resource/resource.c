/* The life of a partition's resources, and of their owners. */
#include "engine/resource/state.h"

static bool is_ours(const Partition *part, uint32_t machine)
{
    return part->model->schema.machines[machine].partition == part->world.partition;
}

static bool reads_holders(const Program *program, uint32_t resource)
{
    for (uint32_t i = 0; i < program->code_length; i++)
        if (program->code[i].op == OP_HOLDER_AT && program->code[i].k == resource)
            return true;
    return false;
}

static bool add_runtime(Partition *part, uint32_t number)
{
    const Resource *resource = &part->model->resources.items[number];
    ResourceRuntime *runtime = &part->resources->runtimes[number];
    if (!is_ours(part, resource->machine))
        return true;
    runtime->orders_holders = resource->preempts || reads_holders(part->program, number);
    if (resource->owner != NO_OWNER)
        return world_add_row_array(&part->world, resource->owner, &runtime->pools, sizeof(Pool *),
                                   0);
    runtime->pools = &runtime->only_pool;
    runtime->only_pool = pool_new(part, number, 0);
    return runtime->only_pool != NULL;
}

bool resources_init(Partition *part)
{
    const Resources *declared = &part->model->resources;
    uint32_t machine_count = part->model->schema.machine_count;
    if (declared->count == 0)
        return true;
    ResourceState *state = part->resources = calloc(1, sizeof *state);
    if (!state)
        return false;
    state->runtimes = ARENA_NEW(&state->memory, ResourceRuntime, declared->count);
    state->holders = ARENA_NEW(&state->memory, Holder *, machine_count);
    bool added = state->runtimes && state->holders;
    for (uint32_t i = 0; added && i < declared->count; i++)
        added = add_runtime(part, i);
    for (uint32_t i = 0; added && i < machine_count; i++)
        if (declared->machines[i].holds && is_ours(part, i))
            added = world_add_row_array(&part->world, i, &state->holders[i], sizeof(Holder), 0);
    return added;
}

/* The world must have been released first, as it frees its arrays through pointers kept here. */
void resources_free(Partition *part)
{
    if (!part->resources)
        return;
    array_free(&part->resources->moved);
    array_free(&part->resources->reviews);
    arena_free(&part->resources->memory);
    arena_free(&part->resources->trees.arena);
    free(part->resources);
}

bool resources_add_owner(Partition *part, uint32_t machine, Handle who)
{
    const MachineResources *uses = &part->model->resources.machines[machine];
    for (uint32_t i = uses->first_owned; i < uses->first_owned + uses->owned_count; i++) {
        Pool *pool = part->resources->runtimes[i].pools[handle_row(who)] = pool_new(part, i, who);
        if (!pool)
            return lane_out_of_memory(&part->lane);
        pool_note_change(part, pool);
    }
    return true;
}

void resources_drop_entity(Partition *part, uint32_t machine, Handle who)
{
    const MachineResources *uses = &part->model->resources.machines[machine];
    if (uses->holds)
        holder_drop(part, (EntityRef){machine, who});
    for (uint32_t i = uses->first_owned; i < uses->first_owned + uses->owned_count; i++) {
        pool_of(part, i, who)->is_orphan = true;
        pool_note_change(part, pool_of(part, i, who));
    }
}

void resources_recheck(Partition *part, uint32_t machine, Handle owner)
{
    const Resources *declared = &part->model->resources;
    const MachineResources *uses = &declared->machines[machine];
    for (uint32_t i = uses->first_owned; i < uses->first_owned + uses->owned_count; i++) {
        if (!declared->items[i].varies)
            continue;
        pool_of(part, i, owner)->is_stale = true;
        pool_note_change(part, pool_of(part, i, owner));
    }
}

static void refresh_pool(Partition *part, Pool *pool)
{
    pool->is_stale = true;
    pool_note_change(part, pool);
}

void resource_refresh_capacity(Partition *part, uint32_t resource)
{
    const Resource *about = &part->model->resources.items[resource];
    if (!is_ours(part, about->machine))
        return;
    if (about->owner == NO_OWNER) {
        refresh_pool(part, pool_of(part, resource, 0));
        return;
    }
    int64_t at = 0;
    for (Handle owner; (owner = world_next_entity(&part->world, &part->spec.layout, about->owner,
                                                  &at)) != HANDLE_NONE;)
        refresh_pool(part, pool_of(part, resource, owner));
}

static bool is_live(const Partition *part, EntityRef entity)
{
    return world_is_live(&part->world, &part->spec.layout, entity.machine, entity.handle);
}

bool resources_finish_moves(Partition *part)
{
    ResourceState *state = part->resources;
    for (size_t i = 0; i < state->moved.count; i++) {
        EntityRef entity = state->moved.items[i];
        if (is_live(part, entity) && holder_of(part, entity)->phase == PHASE_MOVED &&
            !holder_move(part, entity))
            return false;
    }
    state->moved.count = 0;
    return true;
}
