#include "codegen/specialization.h"

#include <inttypes.h>

#include "model/network.h"

/* Writes one member of `*item` as a designated initializer. */
#define AS_INITIALIZER(Type, name)                                                                 \
    buffer_format(out, "." #name " = %" PRId64 ", ", (int64_t)item->name);

/* Defines a function that writes the members of a struct, from the list that declares them. */
#define MEMBER_WRITER(function, Type, MEMBERS)                                                     \
    static void function(const Type *item, Buffer *out)                                            \
    {                                                                                              \
        MEMBERS(AS_INITIALIZER)                                                                    \
    }

MEMBER_WRITER(write_machine, Machine, MACHINE_MEMBERS)
MEMBER_WRITER(write_state, State, STATE_MEMBERS)
MEMBER_WRITER(write_type, Type, TYPE_MEMBERS)
MEMBER_WRITER(write_field_numbers, Field, FIELD_MEMBERS)
MEMBER_WRITER(write_network, Network, NETWORK_MEMBERS)
MEMBER_WRITER(write_route, Route, ROUTE_MEMBERS)
MEMBER_WRITER(write_schema_numbers, Schema, SCHEMA_MEMBERS)
MEMBER_WRITER(write_regime, Regime, REGIME_MEMBERS)
MEMBER_WRITER(write_footprint_numbers, Footprint, FOOTPRINT_MEMBERS)
MEMBER_WRITER(write_machine_routines, MachineProgram, MACHINE_PROGRAM_MEMBERS)
MEMBER_WRITER(write_route_routines, RouteProgram, ROUTE_PROGRAM_MEMBERS)
MEMBER_WRITER(write_partition_program, PartitionProgram, PARTITION_PROGRAM_MEMBERS)
MEMBER_WRITER(write_specialization_numbers, Specialization, SPECIALIZATION_MEMBERS)

static void write_field(const Field *field, Buffer *out)
{
    write_field_numbers(field, out);
    buffer_format(out, ".type = {");
    write_type(&field->type, out);
    buffer_format(out, "}");
}

static void write_footprint(const Footprint *footprint, Buffer *out)
{
    buffer_format(out, ".footprint = {");
    write_footprint_numbers(footprint, out);
    for (uint32_t i = 0; i < footprint->field_count; i++)
        buffer_format(out, ".fields[%u] = %u, ", i, footprint->fields[i]);
    buffer_format(out, "}");
}

static void write_machine_program(const MachineProgram *machine, Buffer *out)
{
    write_machine_routines(machine, out);
    write_footprint(&machine->footprint, out);
}

static void write_route_program(const RouteProgram *route, Buffer *out)
{
    write_route_routines(route, out);
    write_footprint(&route->footprint, out);
}

/* The array ends in a spare item, because C has no empty arrays. */
#define WRITE_ARRAY(declaration, items, count, write_item)                                         \
    do {                                                                                           \
        buffer_format(out, "static const " declaration "[] = {\n{");                               \
        for (uint32_t i = 0; i < (count); i++) {                                                   \
            write_item(&(items)[i], out);                                                          \
            buffer_format(out, "},\n{");                                                           \
        }                                                                                          \
        buffer_format(out, "0}};\n");                                                              \
    } while (0)

void specialization_write(const Specialization *spec, Buffer *out)
{
    const Schema *schema = &spec->layout.schema;
    WRITE_ARRAY("Machine MACHINES", schema->machines, schema->machine_count, write_machine);
    WRITE_ARRAY("State STATES", schema->states, schema->state_count, write_state);
    WRITE_ARRAY("Field FIELDS", schema->fields, schema->field_count, write_field);
    WRITE_ARRAY("Network NETWORKS", schema->networks, schema->network_count, write_network);
    WRITE_ARRAY("Route ROUTES", schema->routes, schema->route_count, write_route);
    WRITE_ARRAY("MachineProgram MACHINE_PROGRAMS", spec->machines, schema->machine_count,
                write_machine_program);
    WRITE_ARRAY("RouteProgram ROUTE_PROGRAMS", spec->routes, schema->route_count,
                write_route_program);
    WRITE_ARRAY("PartitionProgram PARTITION_PROGRAMS", spec->partitions, spec->partition_count,
                write_partition_program);
    buffer_format(out,
                  "static const Specialization SPEC = {\n"
                  ".machines = MACHINE_PROGRAMS, .routes = ROUTE_PROGRAMS,\n"
                  ".partitions = PARTITION_PROGRAMS,\n"
                  ".layout = {.log = %u, .schema = {"
                  ".networks = NETWORKS,\n"
                  ".machines = MACHINES, .states = STATES, .fields = FIELDS, .routes = ROUTES,\n",
                  spec->layout.log);
    write_schema_numbers(schema, out);
    buffer_format(out, "}},\n.regime = {");
    write_regime(&spec->regime, out);
    buffer_format(out, "},\n");
    write_specialization_numbers(spec, out);
    buffer_format(out, "};\n");
}
