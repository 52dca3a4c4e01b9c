#include "job/scenario_tree.h"

#include <string.h>

#include "base/hash.h"
#include "compile/extends.h"
#include "syntax/lexer.h"

static bool affects_runs(const char *key)
{
    return strcmp(key, "name") != 0 && strcmp(key, "description") != 0 &&
           strcmp(key, "extends") != 0 && strncmp(key, "x-", 2) != 0;
}

static orr_status keep_keys_that_affect_runs(ScenarioTree *tree, Error *error)
{
    YamlNode *root = arena_copy(&tree->arena, tree->root, 1, sizeof *root);
    YamlEntry *entries = ARENA_NEW(&tree->arena, YamlEntry, tree->root->count);
    if (!root || !entries)
        return error_no_memory(error);
    root->entries = entries;
    root->count = 0;
    for (size_t i = 0; i < tree->root->count; i++)
        if (affects_runs(tree->root->entries[i].key->text))
            entries[root->count++] = tree->root->entries[i];
    tree->root = root;
    return ORR_OK;
}

orr_status scenario_tree_read(ScenarioTree *tree, const Experiment *experiment, Error *error)
{
    *tree = (ScenarioTree){0};
    /* A set that counts as restored reads no disk and gains no file, so it can borrow the list. */
    Inputs loaded = {.files = experiment->inputs.files, .restored = true};
    orr_status status =
        scenario_parse(&loaded, experiment->scenario, &tree->arena, &tree->root, error);
    arena_free(&loaded.arena);
    return status == ORR_OK ? keep_keys_that_affect_runs(tree, error) : status;
}

void scenario_tree_free(ScenarioTree *tree)
{
    arena_free(&tree->arena);
}

/* The spaces between an expression's tokens are layout. Text that is no expression counts whole. */
static uint64_t hash_tokens(uint64_t seed, const YamlNode *scalar)
{
    Token token = {0};
    YamlNode rest = *scalar;
    Error ignored;
    uint64_t hash = seed;
    while (token_next(&token, &rest, &ignored) == ORR_OK) {
        if (token.kind == TOKEN_END)
            return hash;
        hash = hash_bytes(hash, token.text, (size_t)token.length);
    }
    return hash_text(seed, scalar->text);
}

/* A data file's options name its headings and cells, in which every space counts. */
static uint64_t hash_node(uint64_t hash, const YamlNode *node, bool verbatim)
{
    const uint64_t shape[] = {node->kind, node->count, node_is_empty(node)};
    hash = hash_bytes(hash, shape, sizeof shape);
    if (node->kind == YAML_SCALAR)
        return verbatim ? hash_text(hash, node->text) : hash_tokens(hash, node);
    verbatim |= node_get(node, "file") != NULL;
    for (size_t i = 0; i < node->count; i++) {
        if (node->entries[i].key)
            hash = hash_text(hash, node->entries[i].key->text);
        hash = hash_node(hash, node->entries[i].value, verbatim);
    }
    return hash;
}

uint64_t scenario_tree_hash(const ScenarioTree *tree)
{
    return hash_node(0, tree->root, false);
}

typedef struct PlaceSearch {
    Place place;
    Position found; /* it has no source until there is an answer */
    bool doubtful;
} PlaceSearch;

static bool is_at(Position at, Place place)
{
    if (!at.source || at.line != place.line || at.column != place.column)
        return false;
    const char *file = basename(at.source->path);
    return strlen(file) == place.file_length && memcmp(file, place.file, place.file_length) == 0;
}

static void consider(PlaceSearch *search, Position from, Position to)
{
    if (!is_at(from, search->place))
        return;
    Position *found = &search->found;
    if (found->source)
        search->doubtful |=
            found->source != to.source || found->line != to.line || found->column != to.column;
    *found = to;
}

static void follow_tokens(PlaceSearch *search, YamlNode from, YamlNode to)
{
    Token first = {0}, second = {0};
    Error ignored;
    while (token_next(&first, &from, &ignored) == ORR_OK &&
           token_next(&second, &to, &ignored) == ORR_OK && first.kind != TOKEN_END)
        consider(search, first.at, second.at);
}

static void follow_node(PlaceSearch *search, const YamlNode *from, const YamlNode *to)
{
    search->doubtful |=
        from->kind != to->kind || from->count != to->count || strcmp(from->text, to->text) != 0;
    if (search->doubtful)
        return;
    consider(search, from->at, to->at);
    if (from->kind == YAML_SCALAR)
        follow_tokens(search, *from, *to);
    for (size_t i = 0; i < from->count; i++) {
        if (from->entries[i].key)
            follow_node(search, from->entries[i].key, to->entries[i].key);
        follow_node(search, from->entries[i].value, to->entries[i].value);
    }
}

bool scenario_tree_follow(const ScenarioTree *from, const ScenarioTree *to, Place place,
                          Position *found)
{
    PlaceSearch search = {.place = place};
    follow_node(&search, from->root, to->root);
    *found = search.found;
    return found->source && !search.doubtful;
}
