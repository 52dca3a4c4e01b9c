#include "support/sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "support/suite.h"

orr_sim *sim_of_type(const orr_agent_type *type, size_t count, int64_t terminal_time,
                     const orr_options *options)
{
    orr_builder *builder;
    orr_sim *sim;
    orr_error error;
    assert_ok(orr_builder_new(terminal_time, 1, &builder, &error), &error);
    assert_ok(orr_builder_add_type(builder, type, NULL, &error), &error);
    assert_ok(orr_builder_add_agents(builder, type, count, NULL, &error), &error);
    assert_ok(orr_builder_build(builder, options, &sim, &error), &error);
    orr_builder_free(builder);
    return sim;
}

orr_scenario *sim_scenario_of(const char *text)
{
    int file = memfd_create("scenario", 0);
    ck_assert_int_eq(write(file, text, strlen(text)), (ssize_t)strlen(text));
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    orr_scenario *scenario;
    orr_error error;
    assert_ok(orr_scenario_load(path, &scenario, &error), &error);
    (void)close(file);
    return scenario;
}

orr_value sim_field(const orr_sim *sim, const char *machine, int64_t id, const char *field)
{
    orr_value value;
    orr_error error;
    assert_ok(orr_sim_field(sim, machine, id, field, &value, &error), &error);
    return value;
}

orr_entity sim_entity(const orr_sim *sim, const char *machine, int64_t id)
{
    orr_entity entity;
    orr_error error;
    assert_ok(orr_sim_entity(sim, machine, id, &entity, &error), &error);
    return entity;
}

void sim_log_to_buffer(void *buffer, const orr_row *row)
{
    buffer_format(buffer, "%" PRId64 " %s %" PRId64 " %s %s %g\n", row->turn, row->machine,
                  row->entity, row->kind, row->name, (double)row->value + row->real);
}
