#include "model/program.h"

#define AS_INFO(name, traits) {#name, traits},
const OpcodeInfo OPCODES[OPCODE_COUNT] = {OPERATIONS(AS_INFO)};

ObstacleKind write_obstacle(const Schema *schema, const Instruction *write)
{
    /* clang-format off */
    switch (write->op) {
    case OP_DROP: return OBSTACLE_DROP;
    LINK_WRITE_OPERATIONS(AS_CASE_LABEL) return OBSTACLE_LINK;
    MOVE_OPERATIONS(AS_CASE_LABEL) return OBSTACLE_MOVE;
    case OP_SET_INT: case OP_SET_FLOAT: case OP_SET_BOOL:
    case OP_INCREASE_INT: case OP_DECREASE_INT: case OP_INCREASE_FLOAT: case OP_DECREASE_FLOAT:
        return schema->fields[write->k].is_group_key ? OBSTACLE_GROUP_KEY : OBSTACLE_NONE;
    default: return OBSTACLE_NONE;
    }
    /* clang-format on */
}
