#include "cli/entity_links.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/output_format.h"
#include "model/network.h"

static void print_link(const Schema *names, const World *world, uint32_t network, int64_t id,
                       uint32_t index)
{
    const Network *about = &names->networks[network];
    const Value *values;
    printf("{\"other\":%" PRId64 ",\"fields\":{",
           world_link_of(world, network, id, index, &values));
    for (uint32_t i = 0; i < about->field_count; i++) {
        const LinkField *field = &names->link_fields[about->first_field + i];
        printf("%s%s:", i > 0 ? "," : "", field->name);
        output_print_labelled(OUTPUT_JSON, label_of(names, field->type, values[i]),
                              show_as_of(field->type.kind), values[i]);
    }
    (void)fputs("}}", stdout);
}

void entity_links_print(const Schema *names, const Snapshot *snapshot, uint32_t machine, int64_t id)
{
    bool started = false;
    for (uint32_t network = 0; network < names->network_count; network++) {
        const World *world =
            network_changes(names, network) ? snapshot->world : snapshot->fixed_links;
        if (!world || names->networks[network].source != machine)
            continue;
        printf("%s%s:[", started ? "," : ",\"links\":{", names->networks[network].name);
        started = true;
        for (uint32_t i = 0, count = world_degree_of(world, network, id); i < count; i++) {
            if (i > 0)
                putchar(',');
            print_link(names, world, network, id, i);
        }
        putchar(']');
    }
    if (started)
        putchar('}');
}
