/* Chooses the fields of packed records.
 *
 * Entities that are close in space lie far apart in the columns, so each field that code reads of
 * each one found would be a cache miss. Those fields are therefore also kept side by side, in a
 * packed record that lies within one cache line. */
#include "lower/lowering.h"
#include "model/space.h"

enum { PACKED_MOST_FIELDS = 8 };

static void pack_field(Field *field, Machine *machine)
{
    if (!field->packed_at && field->type.kind != TYPE_ENTITY &&
        machine->packed_width < PACKED_MOST_FIELDS)
        field->packed_at = ++machine->packed_width;
}

static uint32_t searched_machine(const Emitter *emitter, const PendingInstruction *near)
{
    return (SpaceSearch){.literal = emitter->constants.items[near->d & ~REG_CONSTANT].value}
        .machine;
}

/* A read counts if it is of a machine that its routine has searched further up. `searched_in` is
 * by machine: the last routine to search it. */
static void pack_reads(Lowering *lowering, Field *fields, uint32_t routine, uint32_t *searched_in)
{
    Emitter *emitter = &lowering->emitter;
    for (uint32_t site = emitter->routines.items[routine].start;
         site < emitter->routines.items[routine].end; site++) {
        PendingInstruction *instruction = &emitter->code.items[site];
        if (instruction->op == OP_NEAR)
            searched_in[searched_machine(emitter, instruction)] = routine;
        if (instruction->op != OP_GET || searched_in[fields[instruction->k].machine] != routine)
            continue;
        Field *field = &fields[instruction->k];
        pack_field(field, &lowering->machines[field->machine]);
        instruction->op = field->packed_at ? OP_GET_PACKED : OP_GET;
    }
}

void pack_searched_fields(Lowering *lowering, Model *model)
{
    Schema *schema = &model->schema;
    if (model->space_count == 0 || lowering->emitter.failed)
        return;
    Field *fields = arena_copy(&model->arena, schema->fields, schema->field_count, sizeof *fields);
    uint32_t *searched_in = calloc(schema->machine_count, sizeof *searched_in);
    lowering->emitter.failed = !fields || !searched_in;
    for (uint32_t i = 1; !lowering->emitter.failed && i < lowering->emitter.routines.count; i++)
        pack_reads(lowering, fields, i, searched_in);
    for (Machine *machine = lowering->machines;
         machine < lowering->machines + schema->machine_count; machine++)
        while (machine->packed_width & (machine->packed_width - 1))
            machine->packed_width++;
    schema->fields = fields ? fields : schema->fields;
    free(searched_in);
}
