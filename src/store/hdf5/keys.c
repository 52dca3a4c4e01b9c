#include "store/hdf5/keys.h"

#include <string.h>

/* The keys of each machine of each variant have one number here. */
static size_t key_set_count(const Experiment *experiment)
{
    return experiment->variants.count * experiment->model->schema.machine_count;
}

static const EntityKeys *key_set(const Experiment *experiment, size_t set)
{
    uint32_t machines = experiment->model->schema.machine_count;
    return &experiment->variants.items[set / machines].model->populations[set % machines].keys;
}

bool experiment_has_keys(const Experiment *experiment)
{
    for (size_t set = 0; set < key_set_count(experiment); set++)
        if (key_set(experiment, set)->count > 0)
            return true;
    return false;
}

static size_t longest_key(const Experiment *experiment)
{
    size_t longest = 0;
    for (size_t set = 0; set < key_set_count(experiment); set++) {
        const EntityKeys *keys = key_set(experiment, set);
        for (size_t id = 0; keys->texts && id < keys->count; id++)
            if (strlen(keys->texts[id]) > longest)
                longest = strlen(keys->texts[id]);
    }
    return longest;
}

TableWriter *keys_write(TableFile *file, const Experiment *experiment)
{
    if (!experiment_has_keys(experiment))
        return NULL;
    table_create(file, "keys", NULL, 0);
    TableWriter *index =
        TABLE_CREATE(file, "keys/index", INT_COLUMN("variant"), INT_COLUMN("machine"),
                     BOOL_COLUMN("is_text"), INT_COLUMN("start"), INT_COLUMN("count"));
    TableWriter *numbers = TABLE_CREATE(file, "keys/numbers", INT_COLUMN("key"));
    ColumnSpec text_column = {"key", CELL_TEXT, longest_key(experiment)};
    TableWriter *texts = table_create(file, "keys/texts", &text_column, 1);
    int64_t machines = experiment->model->schema.machine_count, number_rows = 0, text_rows = 0;
    for (size_t set = 0; set < key_set_count(experiment); set++) {
        const EntityKeys *keys = key_set(experiment, set);
        if (keys->count == 0)
            continue;
        int64_t *rows = keys->texts ? &text_rows : &number_rows;
        TABLE_PUT_INTS(index, (int64_t)set / machines, (int64_t)set % machines, keys->texts != NULL,
                       *rows, (int64_t)keys->count);
        *rows += (int64_t)keys->count;
        for (size_t id = 0; keys->texts && id < keys->count; id++)
            table_put_text(texts, keys->texts[id]);
        if (!keys->texts)
            table_put_ints(numbers, keys->numbers, keys->count);
    }
    return TABLE_CREATE(file, "keys/runs", INT_COLUMN("variant"));
}
