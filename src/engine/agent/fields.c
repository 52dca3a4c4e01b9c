/* When an agent's declared fields reach the world's columns.
 *
 * A field is watched if the log, a group or some code of the scenario can see it during the run. A
 * step publishes only those. The others wait until the whole world is read: at the end, for a
 * checkpoint, or by a caller of the library. So they cost a step nothing. */
#include "engine/agent/table.h"

/* The routine of the results runs only after agents_publish_all. */
static void mark_fields_read(const Partition *part, bool *is_read)
{
    const Program *program = part->program;
    for (uint32_t routine = 0; routine < program->routine_count; routine++) {
        const RoutineEffects *effects = &program->effects[routine];
        if (routine == program->partitions[part->world.partition].finals)
            continue;
        for (uint32_t i = 0; i < effects->count; i++)
            if (effects->items[i].kind == EFFECT_READ_FIELD)
                is_read[effects->items[i].subject] = true;
    }
}

bool agent_table_watch_fields(AgentTable *group, Partition *part)
{
    const Schema *schema = &part->model->schema;
    bool *is_read = calloc(schema->field_count + 1, sizeof *is_read);
    if (!is_read)
        return false;
    mark_fields_read(part, is_read);
    bool had_memory = true;
    for (uint32_t field = group->first_field; had_memory && field < group->end_field; field++)
        if (part->spec.layout.log != LOG_NONE || is_read[field] ||
            schema->fields[field].is_group_key)
            had_memory = array_push(&group->watched, field);
    free(is_read);
    return had_memory &&
           (group->watched.count == group->type.field_count ||
            world_add_row_array(&part->world, group->machine, &group->is_stale, sizeof(bool), 0));
}

/* The rows go a block at a time, so that their structs stay in the cache from field to field. */
static void publish_stale_rows(Partition *part, AgentTable *group)
{
    enum { BLOCK_ROWS = 64 };
    const uint32_t *rows = group->stale_rows.items;
    size_t count = group->stale_rows.count;
    for (size_t first = 0; first < count; first += BLOCK_ROWS)
        for (uint32_t field = group->first_field; field < group->end_field; field++)
            for (size_t i = first; i < first + BLOCK_ROWS && i < count; i++)
                publish_field(&part->world, &part->spec.layout, group, field, rows[i]);
    for (size_t i = 0; i < count; i++)
        group->is_stale[rows[i]] = false;
    group->stale_rows.count = 0;
}

void agents_publish_all(Partition *part)
{
    for (size_t i = 0; part->agents && i < part->machines.count; i++)
        publish_stale_rows(part, &part->agents->groups[part->machines.items[i]]);
}
