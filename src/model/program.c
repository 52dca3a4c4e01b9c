#include "model/program.h"

#define AS_INFO(name, traits) {#name, traits},
const OpcodeInfo OPCODES[OPCODE_COUNT] = {OPERATIONS(AS_INFO)};
