/* While the world is frozen a write is only noted, so a turn costs what its writes cost. At the
 * commit the instruction that was passed over is executed at last. Where every entity steps anyway,
 * a field may have a second column instead: see lower/staging.c. */
#include "engine/sync.h"

#include <string.h>

#include "engine/agent/agent.h"
#include "engine/ops/all.h"
#include "engine/parallel/phases.h"
#include "engine/resource/resource.h"

static uint32_t staged_count(const Partition *part)
{
    return part->spec.may_reorder ? part->program->staged_count : 0;
}

static size_t cell_size(const Field *field)
{
    return field->type.kind == TYPE_BOOL ? sizeof(bool) : sizeof(Value);
}

bool sync_init(Partition *part)
{
    const Schema *schema = &part->model->schema;
    if (staged_count(part) == 0)
        return true;
    bool added = (part->staged = calloc(schema->field_count, sizeof(StagedColumn))) != NULL;
    for (uint32_t i = 0; added && i < staged_count(part); i++) {
        uint32_t field = part->program->staged[i];
        added =
            world_add_row_array(&part->world, schema->fields[field].machine,
                                &part->staged[field].cells, cell_size(&schema->fields[field]), 0);
    }
    return added;
}

/* Copies the rows from `first` on, for which no step stores a value, to the second column. */
static void keep_rows(Partition *part, uint32_t field, size_t first)
{
    const Field *about = &part->model->schema.fields[field];
    size_t size = cell_size(about), rows = part->world.tables[about->machine].rows;
    StagedColumn *staging = &part->staged[field];
    if (first < rows)
        memcpy((char *)staging->cells + first * size,
               (char *)part->world.columns[field].values + first * size, (rows - first) * size);
    staging->rows = rows;
}

void sync_freeze(Partition *part, uint32_t machine)
{
    part->frozen = true;
    part->frozen_machine = machine;
    for (uint32_t i = 0; i < staged_count(part); i++) {
        uint32_t field = part->program->staged[i],
                 owner = part->model->schema.fields[field].machine;
        bool all_step = !part->spec.machines[owner].has_passive;
        part->staged[field].rows = 0;
        if (machine == NO_MACHINE || machine == owner)
            keep_rows(part, field, all_step ? part->runtimes[owner].due.count : 0);
    }
}

static void commit_staged(Partition *part)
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

/* Few enough that they stay in the nearest cache, and that vectors can count them in 16 bits. */
enum { STATES_AT_A_TIME = 4096 };

static size_t count_in_state(const uint16_t *states, size_t count, uint16_t state)
{
    uint16_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += states[i] == state;
    return found;
}

/* What handlers have changed lands here too. Their writes, which wait in the list, end in the same
 * states. An entity spawned in this turn is not yet admitted, and is left to the list. */
static void commit_staged_states(Partition *part, uint32_t machine)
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

static void commit_all_staged_states(Partition *part)
{
    for (size_t i = 0; part->spec.may_reorder && i < part->machines.count; i++) {
        uint32_t machine = part->machines.items[i];
        if (part->spec.machines[machine].stages_state &&
            (part->frozen_machine == NO_MACHINE || part->frozen_machine == machine))
            commit_staged_states(part, machine);
    }
}

#define AS_CASE(name, traits)                                                                      \
    case OP_##name: return op_##name(frame, value, NULL, NULL, NULL, write->k, 0);

static Flow execute(Frame *frame, const Instruction *write, Value *value)
{
    switch (write->op) {
        WRITE_OPERATIONS(AS_CASE)
    default: return FLOW_NEXT;
    }
}

static bool commit(Partition *part, DeferredWrite *write)
{
    const Instruction *site = &part->program->code[write->site];
    uint32_t machine = site->k;
    Handle who = world_handle(&part->world, &part->spec.layout, machine, write->row);
    if (site->op == OP_SPAWN)
        return world_admit(&part->world, &part->spec.layout, machine, who) ||
               lane_out_of_memory(&part->lane);
    if (who == HANDLE_NONE) /* dropped earlier in this commit */
        return true;
    Frame frame = frame_open(part, &part->spec, machine, who, NULL);
    return execute(&frame, site + 1, &write->value) != FLOW_FAIL ||
           partition_locate_failure(part, write->site + 1, machine, who);
}

bool sync_execute(Partition *part, DeferredWrite *writes, size_t count)
{
    bool marks = part->journals && part->journals->next_mark;
    for (size_t i = 0; i < count; i++) {
        if (!commit(part, &writes[i]))
            return false;
        if (UNLIKELY(marks))
            journals_mark(part->journals);
    }
    return true;
}

static bool commit_deferred(Partition *part)
{
    size_t count = part->lane.writes.count;
    PhaseResult result = count >= part->parallel_from ? phases_commit(part) : PHASE_DECLINED;
    return result == PHASE_DECLINED ? sync_execute(part, part->lane.writes.items, count)
                                    : result == PHASE_DONE;
}

bool sync_commit(Partition *part)
{
    part->frozen = false;
    commit_staged(part);
    commit_all_staged_states(part);
    if (!commit_deferred(part))
        return false;
    part->lane.writes.count = 0;
    return (!part->agents || agents_commit(part)) &&
           (!part->resources || resources_finish_moves(part));
}
