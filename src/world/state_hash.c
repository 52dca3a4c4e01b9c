/* The state hash, as docs/reference/format.md defines it. */
#include "base/hash.h"
#include "world/links.h"
#include "world/mutate.h"

enum { BLOCK_WORDS = 512 };

typedef struct Hasher {
    uint64_t hash;
    size_t count;
    int64_t words[BLOCK_WORDS];
} Hasher;

static inline void add(Hasher *hasher, int64_t word)
{
    hasher->words[hasher->count++] = word;
    if (hasher->count == BLOCK_WORDS) {
        hasher->hash = hash_bytes(hasher->hash, hasher->words, sizeof hasher->words);
        hasher->count = 0;
    }
}

static void add_field(Hasher *hasher, const World *world, uint32_t field, Handle who)
{
    const Layout *layout = &world->layout;
    Type type = layout->schema.fields[field].type;
    if (layout->schema.fields[field].kind != FIELD_LIST) {
        add(hasher,
            world_export(world, layout, type, world_get(world, layout, field, handle_row(who))).i);
        return;
    }
    const List *list = world_list(world, field, who);
    add(hasher, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        add(hasher, world_export(world, layout, type, *list_at(list, i)).i);
}

static void add_machine(Hasher *hasher, const World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
    const EntityTable *table = &world->tables[machine];
    add(hasher, table->count);
    int64_t at = 0;
    for (Handle who;
         (who = world_next_entity(world, &world->layout, machine, &at)) != HANDLE_NONE;) {
        add(hasher, handle_id(who));
        add(hasher, table->state[handle_row(who)] - about->first_state);
        add(hasher, table->wake[handle_row(who)]);
        for (uint32_t i = 0; i < about->field_count; i++)
            add_field(hasher, world, about->first_field + i, who);
    }
}

static void add_link_word(void *hasher, int64_t word)
{
    add(hasher, word);
}

uint64_t world_state_hash(const World *world)
{
    Hasher hasher;
    hasher.hash = hasher.count = 0;
    for (uint32_t machine = 0; machine < world->layout.schema.machine_count; machine++)
        if (world->layout.schema.machines[machine].partition == world->partition)
            add_machine(&hasher, world, machine);
    world_export_links(world, add_link_word, &hasher);
    return hash_bytes(hasher.hash, hasher.words, hasher.count * sizeof *hasher.words);
}
