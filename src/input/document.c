/* Builds the tree from libyaml's events. Its own loader would keep duplicate keys, leave `<<`
 * unmerged, and accept cycles and any depth. */
#include "input/document.h"

#include <search.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "input/yaml_errors.h"

/* The size of a subtree with every alias expanded, which is what a reader of the tree will meet. */
typedef struct ExpandedSize {
    size_t nodes, bytes, depth;
} ExpandedSize;

typedef struct Anchor {
    const char *name;
    const YamlNode *node; /* NULL until its node is complete */
    ExpandedSize expanded;
} Anchor;

typedef struct PendingEntry {
    YamlEntry entry;
    bool merged;
} PendingEntry;

typedef struct TreeBuilder {
    yaml_parser_t parser;
    yaml_event_t event;
    const Source *source;
    const char *parsed; /* its text, as libyaml is given it */
    Arena *arena;
    Error *error;
    void *anchors;               /* a search tree of Anchor */
    ARRAY(PendingEntry) pending; /* the entries of every list and map that is still open */
    ExpandedSize total;          /* its depth is the greatest reached inside the present node */
    const char *cursor;          /* the source at character number `cursor_index` */
    size_t cursor_index;
} TreeBuilder;

static orr_status build_node(TreeBuilder *builder, size_t depth, bool in_flow,
                             const YamlNode **built);

/* libyaml counts characters. Its marks only move on, so following them takes linear time. */
static const char *text_at(TreeBuilder *builder, yaml_mark_t mark)
{
    if (builder->parser.encoding != YAML_UTF8_ENCODING || mark.index < builder->cursor_index)
        return "";
    for (; builder->cursor_index < mark.index && *builder->cursor; builder->cursor_index++)
        builder->cursor += utf8_width(builder->cursor);
    return builder->cursor;
}

static Position event_position(const TreeBuilder *builder)
{
    return position_of_mark(builder->source, builder->event.start_mark);
}

static orr_status next_event(TreeBuilder *builder)
{
    yaml_event_delete(&builder->event);
    if (yaml_parser_parse(&builder->parser, &builder->event))
        return ORR_OK;
    const char *found = text_at(builder, builder->parser.problem_mark);
    return explain_yaml_error(&builder->parser, builder->source, builder->parsed, found,
                              builder->error);
}

static orr_status grow_total(TreeBuilder *builder, ExpandedSize added)
{
    ExpandedSize *total = &builder->total;
    total->nodes += added.nodes;
    total->bytes += added.bytes;
    total->depth = added.depth > total->depth ? added.depth : total->depth;
    if (total->depth > DOCUMENT_MAX_DEPTH)
        return error_at(builder->error, event_position(builder),
                        "the nesting is too deep: the limit is %d levels", DOCUMENT_MAX_DEPTH);
    if (total->nodes > DOCUMENT_MAX_NODES || total->bytes > DOCUMENT_MAX_BYTES)
        return error_at(builder->error, event_position(builder),
                        "the file is too large with its aliases expanded: the limit is %d values "
                        "and %d MiB of text",
                        DOCUMENT_MAX_NODES, DOCUMENT_MAX_BYTES >> 20);
    return ORR_OK;
}

static int compare_anchors(const void *a, const void *b)
{
    return strcmp(((const Anchor *)a)->name, ((const Anchor *)b)->name);
}

/* A name that is anchored again means the later node from there on. */
static Anchor *open_anchor(TreeBuilder *builder, const char *name)
{
    Anchor *anchor = ARENA_NEW(builder->arena, Anchor, 1);
    if (!anchor)
        return NULL;
    anchor->name = arena_text(builder->arena, name, strlen(name));
    Anchor **slot = anchor->name ? tsearch(anchor, &builder->anchors, compare_anchors) : NULL;
    return slot ? (*slot = anchor) : NULL;
}

static orr_status follow_alias(TreeBuilder *builder, size_t depth, const YamlNode **built)
{
    const char *name = (const char *)builder->event.data.alias.anchor;
    Anchor **slot = tfind(&(Anchor){.name = name}, &builder->anchors, compare_anchors);
    if (!slot)
        return error_at(builder->error, event_position(builder),
                        "the alias '*%s' has no anchor '&%s' above it", name, name);
    if (!(*slot)->node)
        return error_at(builder->error, event_position(builder),
                        "the alias '*%s' lies inside its own anchor, which makes a cycle", name);
    *built = (*slot)->node;
    ExpandedSize expanded = (*slot)->expanded;
    expanded.depth += depth;
    return grow_total(builder, expanded);
}

static bool leaves_parenthesis_open(const char *text)
{
    ptrdiff_t open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open > 0;
}

static orr_status refuse_if_cut(TreeBuilder *builder, const YamlNode *node)
{
    if (!node->in_flow || node->style != YAML_PLAIN || !leaves_parenthesis_open(node->text))
        return ORR_OK;
    const char *after = text_at(builder, builder->event.end_mark);
    if (after[strspn(after, " \t\r\n")] != ',')
        return ORR_OK;
    return error_at(builder->error, node->at,
                    "inside {...} or [...], YAML cut this expression at the comma after "
                    "'%.80s'; " FLOW_ADVICE,
                    node->text);
}

static orr_status build_scalar(TreeBuilder *builder, YamlNode *node)
{
    const yaml_event_t *event = &builder->event;
    size_t length = event->data.scalar.length;
    yaml_scalar_style_t style = event->data.scalar.style;
    bool block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    node->kind = YAML_SCALAR;
    node->style = style == YAML_PLAIN_SCALAR_STYLE ? YAML_PLAIN : block ? YAML_BLOCK : YAML_QUOTED;
    node->written = text_at(builder, event->start_mark);
    node->text = arena_text(builder->arena, (const char *)event->data.scalar.value, length);
    if (!node->text)
        return error_no_memory(builder->error);
    if (strlen(node->text) != length)
        return error_at(builder->error, node->at, "text may not hold a NUL character");
    TRY(grow_total(builder, (ExpandedSize){.bytes = length}));
    return refuse_if_cut(builder, node);
}

static orr_status add_entry(TreeBuilder *builder, YamlEntry entry, bool merged)
{
    if (!array_push(&builder->pending, (PendingEntry){entry, merged}))
        return error_no_memory(builder->error);
    return ORR_OK;
}

static orr_status merge_map(TreeBuilder *builder, const YamlNode *map)
{
    TRY(node_expect(map, YAML_MAP, "what '<<' merges", builder->error));
    for (size_t i = 0; i < map->count; i++)
        TRY(add_entry(builder, map->entries[i], true));
    return ORR_OK;
}

static orr_status add_pair(TreeBuilder *builder, YamlEntry pair)
{
    if (pair.key->kind != YAML_SCALAR)
        return error_at(builder->error, pair.key->at, "a key must be a name, not a list or a map");
    if (pair.key->style != YAML_PLAIN || strcmp(pair.key->text, "<<") != 0)
        return add_entry(builder, pair, false);
    if (pair.value->kind != YAML_LIST)
        return merge_map(builder, pair.value);
    for (size_t i = 0; i < pair.value->count; i++)
        TRY(merge_map(builder, pair.value->entries[i].value));
    return ORR_OK;
}

/* Orders entries by key, and then as in the file. */
static int compare_pending(const void *a, const void *b)
{
    const PendingEntry *first = *(PendingEntry *const *)a, *second = *(PendingEntry *const *)b;
    int order = strcmp(first->entry.key->text, second->entry.key->text);
    return order ? order : (first > second) - (first < second);
}

/* Among equal keys, a written one overrides a merged one, and an earlier merged one a later. An
 * entry that is overridden loses its value. */
static orr_status resolve_sorted_keys(PendingEntry **sorted, size_t count, Error *error)
{
    PendingEntry *kept = sorted[0];
    for (size_t i = 1; i < count; i++) {
        PendingEntry *next = sorted[i];
        const YamlNode *key = next->entry.key;
        if (strcmp(kept->entry.key->text, key->text) != 0) {
            kept = next;
            continue;
        }
        if (!kept->merged && !next->merged)
            return error_at(error, key->at, "duplicate key '%.80s': it is already on line %u",
                            key->text, kept->entry.key->at.line);
        if (!next->merged)
            *kept = *next;
        next->entry.value = NULL;
    }
    return ORR_OK;
}

static orr_status resolve_keys(TreeBuilder *builder, size_t first)
{
    size_t count = builder->pending.count - first;
    if (count < 2)
        return ORR_OK;
    PendingEntry **sorted = calloc(count, sizeof(PendingEntry *));
    if (!sorted)
        return error_no_memory(builder->error);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &builder->pending.items[first + i];
    qsort(sorted, count, sizeof(PendingEntry *), compare_pending);
    orr_status status = resolve_sorted_keys(sorted, count, builder->error);
    free(sorted);
    return status;
}

static orr_status take_entries(TreeBuilder *builder, size_t first, YamlNode *node)
{
    YamlEntry *entries = ARENA_NEW(builder->arena, YamlEntry, builder->pending.count - first);
    if (!entries)
        return error_no_memory(builder->error);
    for (size_t i = first; i < builder->pending.count; i++)
        if (builder->pending.items[i].entry.value)
            entries[node->count++] = builder->pending.items[i].entry;
    node->entries = entries;
    builder->pending.count = first;
    return ORR_OK;
}

static orr_status build_list(TreeBuilder *builder, size_t depth, YamlNode *node)
{
    bool flow = builder->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    size_t first = builder->pending.count;
    node->kind = YAML_LIST;
    TRY(next_event(builder));
    while (builder->event.type != YAML_SEQUENCE_END_EVENT) {
        YamlEntry entry = {0};
        TRY(build_node(builder, depth + 1, flow, &entry.value));
        TRY(add_entry(builder, entry, false));
        TRY(next_event(builder));
    }
    return take_entries(builder, first, node);
}

static orr_status build_map(TreeBuilder *builder, size_t depth, YamlNode *node)
{
    bool flow = builder->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    size_t first = builder->pending.count;
    node->kind = YAML_MAP;
    TRY(next_event(builder));
    while (builder->event.type != YAML_MAPPING_END_EVENT) {
        YamlEntry pair;
        TRY(build_node(builder, depth + 1, flow, &pair.key));
        TRY(next_event(builder));
        TRY(build_node(builder, depth + 1, flow, &pair.value));
        TRY(add_pair(builder, pair));
        TRY(next_event(builder));
    }
    TRY(resolve_keys(builder, first));
    return take_entries(builder, first, node);
}

static orr_status build_content(TreeBuilder *builder, size_t depth, YamlNode *node)
{
    /* Scalars, lists and maps all start their data with an anchor and a tag. */
    const char *tag = (const char *)builder->event.data.scalar.tag;
    if (tag && !strstr(tag, "tag:yaml.org,"))
        return error_at(builder->error, node->at,
                        "YAML takes a leading '!' for a tag; write 'not', or quote the text");
    TRY(grow_total(builder, (ExpandedSize){.nodes = 1, .depth = depth}));
    if (builder->event.type == YAML_SCALAR_EVENT)
        return build_scalar(builder, node);
    if (builder->event.type == YAML_SEQUENCE_START_EVENT)
        return build_list(builder, depth, node);
    return build_map(builder, depth, node);
}

static orr_status build_anchored(TreeBuilder *builder, size_t depth, const char *name,
                                 YamlNode *node)
{
    Anchor *anchor = open_anchor(builder, name);
    if (!anchor)
        return error_no_memory(builder->error);
    ExpandedSize before = builder->total, *after = &builder->total;
    after->depth = depth;
    TRY(build_content(builder, depth, node));
    anchor->node = node;
    anchor->expanded = (ExpandedSize){after->nodes - before.nodes, after->bytes - before.bytes,
                                      after->depth - depth};
    return grow_total(builder, (ExpandedSize){.depth = before.depth});
}

/* Builds the node that starts at the present event, and consumes its events up to its last. */
static orr_status build_node(TreeBuilder *builder, size_t depth, bool in_flow,
                             const YamlNode **built)
{
    if (builder->event.type == YAML_ALIAS_EVENT)
        return follow_alias(builder, depth, built);
    YamlNode *node = ARENA_NEW(builder->arena, YamlNode, 1);
    if (!node)
        return error_no_memory(builder->error);
    *node =
        (YamlNode){.in_flow = in_flow, .at = event_position(builder), .text = "", .written = ""};
    *built = node;
    const char *anchor = (const char *)builder->event.data.scalar.anchor;
    return anchor ? build_anchored(builder, depth, anchor, node)
                  : build_content(builder, depth, node);
}

/* A `---` with nothing after it does no harm. */
static orr_status build_stream(TreeBuilder *builder, const YamlNode **root)
{
    TRY(next_event(builder));
    TRY(next_event(builder));
    while (builder->event.type == YAML_DOCUMENT_START_EVENT) {
        Position start = event_position(builder);
        const YamlNode *node;
        TRY(next_event(builder));
        TRY(build_node(builder, 0, false, &node));
        if (node_is_empty(*root))
            *root = node;
        else if (!node_is_empty(node))
            return error_at(builder->error, start,
                            "a second YAML document starts here; a file holds only one");
        TRY(next_event(builder));
        TRY(next_event(builder));
    }
    return ORR_OK;
}

static void leave_to_arena(void *anchor)
{
    (void)anchor;
}

/* Text pasted from a page has no-break spaces, which YAML takes for letters. A plain one for each
 * leaves every line and column as it was. UTF-16 is left alone: its mark starts with FE or FF. */
static const char *plain_spaces(const Source *source, Arena *arena, size_t *size)
{
    static const char NO_BREAK_SPACE[] = "\u00A0";
    *size = source->size;
    if ((unsigned char)source->text[0] >= 0xFE || !strstr(source->text, NO_BREAK_SPACE))
        return source->text;
    char *plain = ARENA_NEW(arena, char, source->size + 1);
    *size = 0;
    for (size_t i = 0; plain && i < source->size; i++) {
        bool replaced = strncmp(source->text + i, NO_BREAK_SPACE, 2) == 0;
        plain[(*size)++] = *(replaced ? " " : source->text + i);
        i += replaced;
    }
    return plain;
}

orr_status document_parse(const Source *source, Arena *arena, const YamlNode **root, Error *error)
{
    YamlNode empty = {.at = {source, 1, 1}, .text = "", .written = ""};
    if (source->size > DOCUMENT_MAX_BYTES)
        return error_at(error, empty.at, "the file is too large: the limit on YAML is %d MiB",
                        DOCUMENT_MAX_BYTES >> 20);
    TreeBuilder builder = {.source = source, .arena = arena, .error = error};
    size_t size;
    builder.parsed = plain_spaces(source, arena, &size);
    *root = arena_copy(arena, &empty, 1, sizeof empty);
    if (!builder.parsed || !*root || !yaml_parser_initialize(&builder.parser))
        return error_no_memory(error);
    builder.cursor = utf8_skip_mark(builder.parsed);
    yaml_parser_set_input_string(&builder.parser, (const unsigned char *)builder.parsed, size);
    orr_status status = build_stream(&builder, root);
    yaml_event_delete(&builder.event);
    yaml_parser_delete(&builder.parser);
    tdestroy(builder.anchors, leave_to_arena);
    array_free(&builder.pending);
    return status;
}
