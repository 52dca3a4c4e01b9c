/* The state hash, as docs/reference/format.md defines it. */
#include <string.h>

#include "base/hash.h"
#include "world/links.h"
#include "world/mutate.h"

enum { BLOCK_WORDS = 512, HEAD_WORDS = 3 /* an entity's id, state and wake */ };

typedef struct Hasher {
    uint64_t hash;
    size_t count;
    int64_t words[BLOCK_WORDS];
} Hasher;

static inline void hash_if_full(Hasher *hasher)
{
    if (hasher->count == BLOCK_WORDS) {
        hasher->hash = hash_bytes(hasher->hash, hasher->words, sizeof hasher->words);
        hasher->count = 0;
    }
}

static inline void add(Hasher *hasher, int64_t word)
{
    hasher->words[hasher->count++] = word;
    hash_if_full(hasher);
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

static void add_words(Hasher *hasher, const int64_t *words, size_t count)
{
    while (count > 0) {
        size_t room = BLOCK_WORDS - hasher->count, taken = count < room ? count : room;
        memcpy(hasher->words + hasher->count, words, taken * sizeof *words);
        hasher->count += taken;
        hash_if_full(hasher);
        words += taken;
        count -= taken;
    }
}

/* Writes a field of `count` rows from `first` on, each `stride` words after the last. */
static void spread_field(const World *world, uint32_t field, uint32_t first, uint32_t count,
                         int64_t *words, size_t stride)
{
    Type type = world->layout.schema.fields[field].type;
    const Column column = world->columns[field];
    for (uint32_t row = first; row < first + count; row++, words += stride)
        *words = type.kind == TYPE_BOOL
                     ? column.bools[row]
                     : world_export(world, &world->layout, type, column.values[row]).i;
}

/* Where ids are rows and every entity takes as many words, a block is filled a column at a time,
 * which is several times quicker. */
static void add_by_columns(Hasher *hasher, const World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
    const EntityTable table = world->tables[machine];
    uint32_t stride = HEAD_WORDS + about->field_count, most = BLOCK_WORDS / stride;
    int64_t words[BLOCK_WORDS];
    for (uint32_t first = 0, count; first < table.count; first += count) {
        count = table.count - first < most ? table.count - first : most;
        int64_t *head = words;
        for (uint32_t row = first; row < first + count; row++, head += stride) {
            head[0] = row;
            head[1] = table.state[row] - about->first_state;
            head[2] = table.wake[row];
        }
        for (uint32_t i = 0; i < about->field_count; i++)
            spread_field(world, about->first_field + i, first, count, words + HEAD_WORDS + i,
                         stride);
        add_words(hasher, words, (size_t)count * stride);
    }
}

static bool has_even_rows(const Schema *schema, const Machine *machine)
{
    for (uint32_t i = 0; i < machine->field_count; i++)
        if (schema->fields[machine->first_field + i].kind == FIELD_LIST)
            return false;
    return !machine->droppable && HEAD_WORDS + machine->field_count <= BLOCK_WORDS;
}

static void add_machine(Hasher *hasher, const World *world, uint32_t machine)
{
    const Machine *about = &world->layout.schema.machines[machine];
    const EntityTable *table = &world->tables[machine];
    add(hasher, table->count);
    if (has_even_rows(&world->layout.schema, about)) {
        add_by_columns(hasher, world, machine);
        return;
    }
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
