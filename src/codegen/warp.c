#include "codegen/warp.h"

static bool can_warp(const Model *model, uint32_t machine)
{
    uint32_t partition = model->schema.machines[machine].partition;
    return model->program->warp_plans[partition].obstacle.kind == OBSTACLE_NONE;
}

#define AS_INITIALIZER(Type, name) buffer_format(out, "." #name " = %u, ", (unsigned)writes->name);

/* Defines the RoutineWrites `WRITESn`, so that saving an entity's state is straight code. */
static void write_writes(const Program *program, uint32_t routine, Buffer *out)
{
    const RoutineWrites *writes = &program->writes[routine];
    buffer_format(out, "static const uint32_t WRITTEN%u[] = {", routine);
    for (uint32_t i = 0; i < writes->field_count + writes->list_count; i++)
        buffer_format(out, "%u, ", writes->fields[i]);
    buffer_format(out, "0};\nstatic const RoutineWrites WRITES%u = {.fields = WRITTEN%u, ", routine,
                  routine);
    ROUTINE_WRITES_MEMBERS(AS_INITIALIZER)
    buffer_format(out, "};\n");
}

/* A case for a machine's step or a route's handlers. It is an agent's if it has no routine. */
static void write_case(const Model *model, bool is_step, uint32_t index, Buffer *out)
{
    const Program *program = model->program;
    uint32_t machine = is_step ? index : model->schema.routes[index].recipient;
    uint32_t routine = is_step ? program->machines[index].step : program->routes[index].deliver;
    if (!can_warp(model, machine) || program->machines[machine].is_agent || !routine)
        return;
    buffer_format(out, "case %s%u: {\n", is_step ? "TAG_WAKE | " : "", index);
    write_writes(program, routine, out);
    buffer_format(
        out, "%s(lane, view, &SPEC, %u, entry, is_direct, &WRITES%u, routine%u);\nreturn;\n}\n",
        is_step ? "warp_step" : "warp_deliver", index, routine, routine);
}

void warp_pass_write(const Model *model, bool inlines, Buffer *out)
{
    bool is_used = false;
    buffer_format(out, "ALWAYS_INLINE void speculate(WarpLane *lane, Partition *view, "
                       "const Specialization *spec, Entry *entry, bool is_direct)\n{\n"
                       "switch (entry_tag(entry) & (TAG_WAKE | TAG_INDEX)) {\n");
    for (uint32_t i = 0; i < model->schema.machine_count; i++) {
        write_case(model, true, i, out);
        is_used |= can_warp(model, i);
    }
    for (uint32_t i = 0; i < model->schema.route_count; i++)
        write_case(model, false, i, out);
    buffer_format(out, "}\nASSUME(SPEC.has_agents);\n"
                       "warp_speculate_agent(lane, event_of_entry(entry));\n}\n");
    const char *attribute = inlines ? "__attribute__((flatten)) " : "";
    buffer_format(out, "%sstatic void run_warp_pass(WarpLane *lane, bool is_first)\n{\n%s}\n",
                  attribute, is_used ? "warp_pass(lane, &SPEC, is_first);\n" : "");
    buffer_format(
        out, "%sstatic void run_conservative_pass(WarpLane *lane)\n{\n%s}\n", attribute,
        is_used ? "if (spec_can_be_conservative(&SPEC))\nconservative_pass(lane, &SPEC);\n" : "");
}
