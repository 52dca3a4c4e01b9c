#include "compile/extends.h"

#include <string.h>

/* This counts a file each time that it is extended, which also bounds the depth. */
enum { MAX_BASES = 64 };

typedef struct Merger {
    Inputs *inputs;
    Arena *arena;
    Error *error;
    unsigned base_count;
} Merger;

/* The files from the scenario down to the one being read. */
typedef struct Lineage {
    const Source *source;
    const struct Lineage *extended_by;
} Lineage;

/* A key with no value at all holds an empty map, as anywhere else. */
static bool is_null(const YamlNode *node)
{
    return node_is_empty(node) && node->text[0] != '\0';
}

static orr_status merge(Merger *merger, const YamlNode *base, const YamlNode *over,
                        const YamlNode **merged);

/* The base's keys keep their order, which is that in which machines step. New keys follow. */
static orr_status merge_maps(Merger *merger, const YamlNode *base, const YamlNode *over,
                             const YamlNode **merged)
{
    YamlNode *map = arena_copy(merger->arena, over, 1, sizeof *over);
    YamlEntry *entries = ARENA_NEW(merger->arena, YamlEntry, base->count + over->count);
    if (!map || !entries)
        return error_no_memory(merger->error);
    size_t count = 0;
    for (size_t i = 0; i < base->count; i++) {
        YamlEntry entry = base->entries[i];
        const YamlNode *value = node_get(over, entry.key->text);
        if (value && is_null(value))
            continue;
        if (value)
            TRY(merge(merger, entry.value, value, &entry.value));
        entries[count++] = entry;
    }
    for (size_t i = 0; i < over->count; i++)
        if (!is_null(over->entries[i].value) && !node_get(base, over->entries[i].key->text))
            entries[count++] = over->entries[i];
    map->entries = entries;
    map->count = count;
    *merged = map;
    return ORR_OK;
}

static orr_status merge(Merger *merger, const YamlNode *base, const YamlNode *over,
                        const YamlNode **merged)
{
    if (base->kind == YAML_MAP && over->kind == YAML_MAP)
        return merge_maps(merger, base, over, merged);
    *merged = base->kind == YAML_MAP && node_is_empty(over) ? base : over;
    return ORR_OK;
}

static orr_status parse_with_bases(Merger *merger, const Lineage *file, const YamlNode **root);

static orr_status parse_base(Merger *merger, const Lineage *file, const YamlNode *path,
                             const YamlNode **root)
{
    Lineage base = {.extended_by = file};
    TRY(node_expect(path, YAML_SCALAR, "'extends' (a scenario's path, or a list of them)",
                    merger->error));
    TRY(inputs_read(merger->inputs, path->at, path->text, &base.source, merger->error));
    for (const Lineage *later = file; later; later = later->extended_by)
        if (later->source == base.source)
            return error_at(merger->error, path->at, "%s extends itself", base.source->path);
    if (++merger->base_count > MAX_BASES)
        return error_at(merger->error, path->at, "a scenario can extend at most %d files in all",
                        MAX_BASES);
    TRY(parse_with_bases(merger, &base, root));
    return node_expect(*root, YAML_MAP, "a scenario", merger->error);
}

static orr_status parse_with_bases(Merger *merger, const Lineage *file, const YamlNode **root)
{
    TRY(document_parse(file->source, merger->arena, root, merger->error));
    const YamlNode *paths = node_get(*root, "extends"), *bases = NULL;
    if (!paths || node_is_empty(paths))
        return ORR_OK;
    bool is_list = paths->kind == YAML_LIST;
    for (size_t i = 0; i < (is_list ? paths->count : 1); i++) {
        const YamlNode *base;
        TRY(parse_base(merger, file, is_list ? paths->entries[i].value : paths, &base));
        if (bases)
            TRY(merge(merger, bases, base, &base));
        bases = base;
    }
    return bases ? merge(merger, bases, *root, root) : ORR_OK;
}

orr_status scenario_parse(Inputs *inputs, const Source *source, Arena *arena, const YamlNode **root,
                          Error *error)
{
    Merger merger = {.inputs = inputs, .arena = arena, .error = error};
    return parse_with_bases(&merger, &(Lineage){.source = source}, root);
}

orr_status scenario_overlay(const Source *overlay, Arena *arena, const YamlNode **root,
                            Error *error)
{
    const YamlNode *over;
    TRY(document_parse(overlay, arena, &over, error));
    return merge(&(Merger){.arena = arena, .error = error}, *root, over, root);
}
