/* Log rows as read back, six bytes to a row. A refused row is passed over, so that the rest still
 * meet a world with something in it. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "fuzz/menagerie.h"
#include "world/view.h"

enum { ROW_BYTES = 6 };

/* Mostly small, since those are the numbers that get past the checks. */
static int64_t widen(uint8_t byte)
{
    static const int64_t EXTREMES[] = {INT64_MIN,        INT64_MAX,  UINT32_MAX, INT64_C(1) << 28,
                                       INT64_C(1) << 35, UINT16_MAX, -2,         -1};
    size_t first = UINT8_MAX + 1 - LENGTH_OF(EXTREMES);
    return byte < first ? byte : EXTREMES[byte - first];
}

static void decode(const uint8_t *bytes, LogBlock *block)
{
    uint32_t at = block->count++;
    block->turn[at] = widen(bytes[0]);
    block->kind[at] = bytes[1];
    block->machine[at] = (uint16_t)widen(bytes[2]);
    block->entity[at] = widen(bytes[3]);
    block->slot[at] = (uint16_t)widen(bytes[4]);
    block->value[at] = widen(bytes[5]);
    block->real[at] = (Value){.i = block->value[at]}.f;
}

/* Whatever was accepted, a value that is an entity must be none or a live one. */
static void check_value(const World *world, Type type, Value value)
{
    if (type.kind == TYPE_ENTITY && value.i != -1 &&
        world_next_id(world, type.machine, value.i) != value.i)
        abort();
}

static void check_entity(const Schema *schema, const World *world, uint32_t machine, int64_t id)
{
    const Machine *about = &schema->machines[machine];
    if (schema->states[world_state_of(world, machine, id)].machine != machine)
        abort();
    for (uint32_t i = about->first_field; i < about->first_field + about->field_count; i++) {
        const Field *field = &schema->fields[i];
        if (field->kind != FIELD_LIST)
            check_value(world, field->type, world_field_of(world, i, id));
        for (uint32_t at = 0; field->kind == FIELD_LIST && at < world_length_of(world, i, id); at++)
            check_value(world, field->type, world_element_of(world, i, id, at));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static LogBlock block;
    const Schema *schema = &menagerie(0)->schema;
    World *world = world_new(schema, 0);
    block.count = 0;
    for (size_t at = 0; at + ROW_BYTES <= size && block.count < LOG_BLOCK_ROWS; at += ROW_BYTES)
        decode(data + at, &block);
    Error error;
    for (uint32_t at = 0; world_apply(world, &block, at, block.count, &at, &error) != ORR_OK;)
        at++;
    (void)world_state_hash(world);
    for (uint32_t machine = 0; machine < schema->machine_count; machine++)
        for (int64_t id = -1; (id = world_next_id(world, machine, id + 1)) >= 0;)
            check_entity(schema, world, machine, id);
    world_free(world);
    return 0;
}
