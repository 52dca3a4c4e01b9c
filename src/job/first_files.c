#include "job/first_files.h"

#include <string.h>

#include "job/params.h"

orr_status assignment_split(const char *assignment, Arena *arena, ParamText *parts, Error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return error_set(error, ORR_BAD_INPUT, "write it as NAME=VALUE");
    size_t length = (size_t)(equals - assignment);
    while (length > 0 && assignment[length - 1] == ' ')
        length--;
    *parts = (ParamText){arena_text(arena, assignment, length), .text = equals + 1};
    return parts->param ? ORR_OK : error_no_memory(error);
}

/* Each key of the map is a param, with a value or a list of them. */
static void add_first_values(const YamlNode *map, ParamText *files, size_t *count)
{
    for (size_t i = 0; map && map->kind == YAML_MAP && i < map->count; i++) {
        const YamlNode *value = map->entries[i].value;
        if (value->kind == YAML_LIST && value->count > 0)
            value = value->entries[0].value;
        value = param_path_node(value);
        if (value->text[0])
            files[(*count)++] = (ParamText){map->entries[i].key->text, value->text, value->at};
    }
}

orr_status first_files_find(const YamlNode *job, const ExperimentOptions *options, Arena *arena,
                            CompileOptions *compile, Error *error)
{
    const YamlNode *sweep = node_get(job, "sweep");
    enum { MAP_COUNT = 4 };
    const YamlNode *maps[MAP_COUNT] = {
        node_get(sweep, "grid"), node_get(node_get(sweep, "latin_hypercube"), "ranges"),
        node_get(node_get(sweep, "random"), "ranges"), node_get(job, "set")};
    size_t most = options->set_count, count = 0;
    for (size_t i = 0; i < MAP_COUNT; i++)
        most += maps[i] ? maps[i]->count : 0;
    ParamText *files = ARENA_NEW(arena, ParamText, most);
    if (!files)
        return error_no_memory(error);
    for (size_t i = 0; i < MAP_COUNT; i++)
        add_first_values(maps[i], files, &count);
    for (size_t i = 0; i < options->set_count; i++)
        if (strchr(options->sets[i], '='))
            TRY(assignment_split(options->sets[i], arena, &files[count++], error));
    compile->files = files;
    compile->file_count = count;
    return ORR_OK;
}
