#include "engine/staging.h"

#include <string.h>

static uint32_t staged_count(const Partition *part)
{
    return part->spec.may_reorder ? part->program->staged_count : 0;
}

bool staging_init(Partition *part)
{
    const Schema *schema = &part->model->schema;
    if (staged_count(part) == 0)
        return true;
    bool added = (part->staged = calloc(schema->field_count, sizeof(StagedColumn))) != NULL;
    for (uint32_t i = 0; added && i < staged_count(part); i++) {
        uint32_t field = part->program->staged[i];
        added = world_add_row_array(&part->world, schema->fields[field].machine,
                                    &part->staged[field].cells,
                                    field_cell_size(&schema->fields[field]), 0);
    }
    return added;
}

/* Copies the rows from `first` on, for which no step stores a value, to the second column. */
static void keep_rows(Partition *part, uint32_t field, size_t first)
{
    const Field *about = &part->model->schema.fields[field];
    size_t size = field_cell_size(about), rows = part->world.tables[about->machine].rows;
    StagedColumn *staging = &part->staged[field];
    if (first < rows)
        memcpy((char *)staging->cells + first * size,
               (char *)part->world.columns[field].values + first * size, (rows - first) * size);
    staging->rows = rows;
}

static bool steps_in_this_freeze(const Partition *part, uint32_t machine)
{
    return part->frozen_machine == NO_MACHINE || part->frozen_machine == machine;
}

void staging_begin(Partition *part)
{
    for (uint32_t i = 0; i < staged_count(part); i++) {
        uint32_t field = part->program->staged[i],
                 owner = part->model->schema.fields[field].machine;
        bool all_step = !part->spec.machines[owner].has_passive;
        part->staged[field].rows = 0;
        if (steps_in_this_freeze(part, owner))
            keep_rows(part, field, all_step ? part->runtimes[owner].due.count : 0);
    }
}

static void commit_fields(Partition *part)
{
    for (uint32_t i = 0; i < staged_count(part); i++) {
        uint32_t field = part->program->staged[i];
        StagedColumn *staging = &part->staged[field];
        if (staging->rows == 0)
            continue;
        keep_rows(part, field, staging->rows);
        Value *before = part->world.columns[field].values;
        part->world.columns[field].values = staging->cells;
        staging->cells = before;
    }
}

/* So few states stay in the nearest cache, and vectors can count them in 16 bits. */
enum { STATES_AT_A_TIME = 4096 };

static size_t count_in_state(const uint16_t *states, size_t count, uint16_t state)
{
    uint16_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += states[i] == state;
    return found;
}

/* Copies the next states, and counts each state's members afresh. The first state has the rest.
 *
 * A handler's change of state lands here too. It is also a deferred write, which then leaves the
 * same state. An entity spawned in this freeze is not yet admitted, so it is left out. */
static void commit_states(Partition *part, uint32_t machine)
{
    const Machine *about = &part->model->schema.machines[machine];
    EntityTable *table = &part->world.tables[machine];
    StateMembers *members = part->world.members + about->first_state;
    members[0].count = table->count;
    for (uint32_t i = 1; i < about->state_count; i++)
        members[i].count = 0;
    for (size_t row = 0; row < table->count; row += STATES_AT_A_TIME) {
        size_t count =
            table->count - row < STATES_AT_A_TIME ? table->count - row : STATES_AT_A_TIME;
        memcpy(table->state + row, part->runtimes[machine].next_state + row,
               count * sizeof(uint16_t));
        for (uint32_t i = 1; i < about->state_count; i++) {
            size_t found =
                count_in_state(table->state + row, count, (uint16_t)(about->first_state + i));
            members[i].count += found;
            members[0].count -= found;
        }
    }
}

void staging_commit(Partition *part)
{
    commit_fields(part);
    for (size_t i = 0; part->spec.may_reorder && i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (part->spec.machines[machine].stages_state && steps_in_this_freeze(part, machine))
            commit_states(part, machine);
    }
}
