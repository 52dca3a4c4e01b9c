#include "compile/edge_file.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "compile/edge_doubts.h"
#include "compile/entity_keys.h"

/* The columns of an edge file. Those of the fields follow. */
enum { COLUMN_SOURCE, COLUMN_TARGET, COLUMN_TYPE, FIRST_FIELD };

static uint32_t machine_at(const EdgeList *list, size_t end)
{
    return end == COLUMN_SOURCE ? list->source : list->target;
}

static orr_status read_edge_table(Checker *c, const EdgeList *list, bool reads_fields,
                                  TableReader reader, void *context)
{
    CsvFile file;
    CsvColumn *columns;
    TRY(data_file_load(c, list->file, "'edges'", false, &file));
    TRY(TREE_NEW(c, columns, FIRST_FIELD + list->field_count));
    columns[COLUMN_SOURCE] = (CsvColumn){"source", .content = CSV_KEYS};
    columns[COLUMN_TARGET] = (CsvColumn){"target", .content = CSV_KEYS};
    columns[COLUMN_TYPE] = (CsvColumn){"Type", .content = CSV_NOTES};
    for (size_t i = 0; i < list->field_count; i++) {
        const EdgeField *field = &list->fields[i];
        columns[FIRST_FIELD + i] = reads_fields ? data_column(c, field->name, field->type)
                                                : (CsvColumn){field->name, .content = CSV_NOTES};
        if (strcasecmp(field->name, "type") == 0) /* two spellings of a heading would clash */
            columns[COLUMN_TYPE].name = field->name;
    }
    CsvRequest request = {CSV_EDGES, columns, FIRST_FIELD + list->field_count,
                          .others_ignored = true};
    return data_file_read(c, &file, request, reader, context);
}

static orr_status refuse_no_end(Checker *c, const CsvTable *table, size_t end)
{
    return refuse(c, csv_table_position(table, end), "this edge has no %s",
                  end == COLUMN_SOURCE ? "source" : "target");
}

static orr_status make_fields(Checker *c, const CsvTable *table, EdgeList *list, size_t rows)
{
    for (size_t i = 0; i < list->field_count; i++) {
        if (!csv_table_has(table, FIRST_FIELD + i))
            continue;
        TRY(MODEL_NEW(c, list->fields[i].values, rows));
        TRY(MODEL_NEW(c, list->fields[i].present, rows));
    }
    return ORR_OK;
}

static orr_status read_edge(Checker *c, CsvTable *table, EdgeList *list)
{
    Value ends[2];
    for (size_t end = COLUMN_SOURCE; end <= COLUMN_TARGET; end++) {
        bool present;
        TRY(read_entity(c, table, end, CELL_EDGE_END, machine_at(list, end), &ends[end], &present));
        if (!present || ends[end].i < 0)
            return refuse_no_end(c, table, end);
    }
    for (size_t i = 0; i < list->field_count; i++) {
        const EdgeField *field = &list->fields[i];
        if (field->values)
            TRY(read_field_cell(c, table, FIRST_FIELD + i, field->name, field->type,
                                &field->values[list->count], &field->present[list->count]));
    }
    list->edges[list->count++] = (Edge){(uint32_t)ends[0].i, (uint32_t)ends[1].i};
    return ORR_OK;
}

/* Gephi says of each edge whether it is directed. */
static orr_status check_direction(Checker *c, const CsvTable *table, bool directed, bool *warned)
{
    *warned =
        strcasecmp(csv_table_text(table, COLUMN_TYPE), directed ? "undirected" : "directed") == 0;
    if (!*warned)
        return ORR_OK;
    return checker_warn(c, csv_table_position(table, COLUMN_TYPE), "%s",
                        directed ? "this edge is Undirected, but is read as directed, from its "
                                   "source to its target alone"
                                 : "this edge is Directed, but is read as undirected; to keep its "
                                   "direction, declare a network with 'directed: true'");
}

/* KONECT's first line says so, and a Matrix Market file's sizes differ. */
static orr_status check_bipartite(Checker *c, const CsvTable *table, const EdgeList *list)
{
    Position top = {csv_table_position(table, COLUMN_SOURCE).source, 1, 1};
    bool is_bipartite = starts_with(top.source->text, "% bip ") ||
                        csv_table_declared_nodes(table, 0) != csv_table_declared_nodes(table, 1);
    if (!is_bipartite || list->source != list->target)
        return ORR_OK;
    return checker_warn(c, top,
                        "this graph has two kinds of node, each numbered from 1, but is read as "
                        "having one; declare a network with 'of' and 'to'");
}

static bool is_filled(const EdgeList *list, const EdgeField *field)
{
    return field->present && memchr(field->present, true, list->count);
}

/* A field that no row fills, beside a column that nothing reads, is likely a misspelling. */
static orr_status check_fields_filled(Checker *c, const CsvTable *table, const EdgeList *list)
{
    Position top = csv_table_heading_position(table, COLUMN_SOURCE);
    const EdgeField *field = list->fields;
    size_t left = list->field_count;
    for (; left > 0 && is_filled(list, field); left--)
        field++;
    if (left == 0 || node_get(list->file, "rename") || node_get(list->file, "header"))
        return ORR_OK;
    const char *spare = csv_table_spare_heading(table);
    if (spare)
        return checker_warn(c, top,
                            "no column fills '%s', and '%.80s' is passed over; if they are one, "
                            "write {file: ..., rename: {%s: %.80s}}, and if not, 'rename: {}'",
                            field->name, spare, field->name, spare);
    if (csv_table_has_header(table) || csv_table_width(table) <= 2)
        return ORR_OK;
    if (field->values) /* only networkx's attributes fill fields where there is no header */
        return checker_warn(c, top,
                            "no edge has the attribute '%s'; if it has another name here, write "
                            "{file: ..., rename: {%s: ...}}, and if not, 'rename: {}'",
                            field->name, field->name);
    return checker_warn(c, top,
                        "the file has no header, so no column fills '%s'; to name its columns, "
                        "write {file: ..., header: [source, target, %s]}",
                        field->name, field->name);
}

static bool is_sized_by_edges(const Checker *c, uint32_t machine)
{
    const Population *population = &c->populations[machine];
    return !population->count && population->topology.kind != TOPOLOGY_GRID &&
           !node_get(c->machine_nodes[machine].value, "from");
}

static orr_status check_has_nodes(Checker *c, const CsvTable *table, const EdgeList *list)
{
    if (!is_sized_by_edges(c, list->source) || c->populations[list->source].from_file)
        return ORR_OK;
    return checker_warn(c, csv_table_heading_position(table, COLUMN_SOURCE),
                        "the file has no edges, so %s has the one entity of a machine with no "
                        "'count'",
                        c->machines[list->source].name);
}

static orr_status read_edges(Checker *c, CsvTable *table, void *context)
{
    EdgeList *list = context;
    size_t bound = csv_table_row_bound(table);
    TRY(MODEL_NEW(c, list->edges, bound));
    TRY(make_fields(c, table, list, bound));
    TRY(check_bipartite(c, table, list));
    EdgeShape shape = {0};
    for (bool found, warned = false;;) {
        TRY(csv_table_next(table, &found, c->error));
        if (!found)
            break;
        TRY(read_edge(c, table, list));
        edge_shape_note(&shape, table, list);
        if (!warned)
            TRY(check_direction(c, table, list->directed, &warned));
    }
    TRY(check_has_nodes(c, table, list));
    TRY(edge_shape_check(c, &shape, table, list));
    TRY(check_fields_filled(c, table, list));
    TRY(check_ids_used(c, list->source));
    return check_ids_used(c, list->target);
}

orr_status read_edge_list(Checker *c, EdgeList *list)
{
    return read_edge_table(c, list, true, read_edges, list);
}

/* What the nodes of one file look like. It shows a header or a footer that was read as an edge. */
typedef struct NodeCensus {
    const EdgeList *list;
    size_t numbers, words; /* these count distinct nodes */
    Position first_word, first_punctuated;
} NodeCensus;

/* Nodes are gathered by their spellings, as only the last can show that all are numbers. */
static orr_status gather_node(Checker *c, uint32_t machine, const char *text, int64_t *node)
{
    KeyIndex *index = &c->entity_names[machine].keys;
    index->is_text = true;
    *node = key_index_find(index, (Key){.text = text});
    if (*node >= 0)
        return ORR_OK;
    *node = (int64_t)index->count;
    return add_key(c, index, (Key){.text = text});
}

/* As in "1 2;" or "(1, 2)", which leave the nodes "2;", "(1" and "2)". A whole "(1, 2)" is the name
 * that networkx gives to a grid's cell. */
static bool is_punctuated_number(const char *text)
{
    size_t opening = strspn(text, "(["), digits = strspn(text + opening, "0123456789");
    char after = text[opening + digits];
    return digits > 0 && (opening > 0 ? !after : after && strchr(",;)]", after));
}

static orr_status gather_end(Checker *c, const CsvTable *table, size_t end, NodeCensus *census)
{
    uint32_t machine = machine_at(census->list, end);
    const char *text = csv_table_text(table, end);
    size_t known = c->entity_names[machine].keys.count;
    int64_t node;
    if (csv_is_missing(text))
        return refuse_no_end(c, table, end);
    TRY(gather_node(c, machine, text, &node));
    if ((size_t)node < known)
        return ORR_OK;
    if (!scalar_parse(text, SCALAR_INT, &(Value){0}))
        census->numbers++;
    else if (census->words++ == 0)
        census->first_word = csv_table_position(table, end);
    if (!census->first_punctuated.source && is_punctuated_number(text))
        census->first_punctuated = csv_table_position(table, end);
    return ORR_OK;
}

static orr_status judge_census(Checker *c, const NodeCensus *census)
{
    if (census->first_punctuated.source)
        return checker_warn(c, census->first_punctuated,
                            "this is read as the name of a node, punctuation and all; if it is a "
                            "number, write its digits alone");
    if (census->words == 0 || census->words > 2 || census->numbers <= census->words ||
        census->list->source != census->list->target)
        return ORR_OK;
    return checker_warn(c, census->first_word,
                        "this is read as the name of a node, though the others are whole "
                        "numbers; if the line is no edge, start it with #");
}

/* A Matrix Market file has the nodes 1 to n, whether or not they have edges. */
static orr_status gather_declared(Checker *c, const CsvTable *table, size_t end, uint32_t machine)
{
    int64_t count = csv_table_declared_nodes(table, end);
    if (count > c->model->limits.entities)
        return refuse(c, csv_table_position(table, end),
                      "the file declares %" PRId64 " nodes, which is past the limit on entities",
                      count);
    for (int64_t node = 1; node <= count; node++)
        TRY(gather_node(c, machine, phrase_of("%" PRId64, node).text, &(int64_t){0}));
    return ORR_OK;
}

static orr_status gather_ends(Checker *c, CsvTable *table, void *context)
{
    NodeCensus *census = context;
    bool wanted[2];
    for (size_t end = COLUMN_SOURCE; end <= COLUMN_TARGET; end++) {
        wanted[end] = is_sized_by_edges(c, machine_at(census->list, end));
        if (wanted[end])
            TRY(gather_declared(c, table, end, machine_at(census->list, end)));
    }
    for (bool found;;) {
        TRY(csv_table_next(table, &found, c->error));
        if (!found)
            return judge_census(c, census);
        for (size_t end = COLUMN_SOURCE; end <= COLUMN_TARGET; end++)
            if (wanted[end])
                TRY(gather_end(c, table, end, census));
    }
}

orr_status gather_nodes(Checker *c, const EdgeList *list)
{
    if (is_sized_by_edges(c, list->source) || is_sized_by_edges(c, list->target))
        return read_edge_table(c, list, false, gather_ends, &(NodeCensus){.list = list});
    /* Files are stored in the order in which they are first loaded, which must not change. */
    return data_file_load(c, list->file, "'edges'", false, &(CsvFile){0});
}

static int compare_numbers(const void *a, const void *b)
{
    int64_t first = ((const Value *)a)->i, second = ((const Value *)b)->i;
    return (first > second) - (first < second);
}

/* If all the nodes are whole numbers, indexes them anew as such, in ascending order. */
static orr_status sort_if_numbers(Checker *c, KeyIndex *index)
{
    Value *numbers;
    size_t count = index->count;
    TRY(TREE_NEW(c, numbers, count));
    for (size_t i = 0; i < count; i++)
        if (scalar_parse(index->keys[i].text, SCALAR_INT, &numbers[i]))
            return ORR_OK;
    qsort(numbers, count, sizeof *numbers, compare_numbers);
    *index = (KeyIndex){0};
    if (!key_index_reserve(index, count, &c->scratch))
        return error_no_memory(c->error);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || numbers[i].i != numbers[i - 1].i)
            TRY(add_key(c, index, (Key){numbers[i].i}));
    return ORR_OK;
}

orr_status settle_nodes(Checker *c, uint32_t machine)
{
    KeyIndex *index = &c->entity_names[machine].keys;
    if (!is_sized_by_edges(c, machine) || index->count == 0)
        return ORR_OK;
    TRY(sort_if_numbers(c, index));
    c->populations[machine].from_file = true;
    c->populations[machine].row_count = index->count;
    return keep_keys(c, machine);
}
