#include "compile/edge_doubts.h"

#include "compile/entity_keys.h"

#define CONFIRM "{file: ..., header: [source, target]}"

/* A list with no more rows than this is too short for its shape to say much. */
enum { FEW_ROWS = 5 };

/* Returns -1 for a cell that is no whole number. */
static int64_t number_in(const CsvTable *table, size_t cell)
{
    Value number;
    return scalar_parse(csv_table_cell(table, cell), SCALAR_INT, &number) ? -1 : number.i;
}

static void note_first_row(EdgeShape *shape, const CsvTable *table)
{
    shape->first_row = csv_table_position(table, 0);
    shape->first_target = number_in(table, 1);
    shape->counts_from_zero = true;
    for (size_t cell = 0; cell < csv_table_width(table); cell++)
        shape->counts_from_zero &= number_in(table, cell) == (int64_t)cell;
}

static void note_order(EdgeShape *shape, const CsvTable *table)
{
    int64_t time = number_in(table, 0);
    shape->is_unsorted = time < shape->latest;
    shape->latest = time;
    for (size_t cell = 1; cell <= 2; cell++) {
        int64_t node = number_in(table, cell);
        shape->is_unsorted |= node < 0;
        shape->largest = node > shape->largest ? node : shape->largest;
    }
}

void edge_shape_note(EdgeShape *shape, const CsvTable *table, const EdgeList *list)
{
    size_t row = list->count - 1;
    if (csv_table_ends_are_named(table))
        return;
    if (row == 0)
        note_first_row(shape, table);
    if (!shape->has_diagonal)
        shape->has_diagonal = number_in(table, row + csv_table_has_labels(table)) != 0;
    if (!shape->middle_varies)
        shape->middle_varies = list->edges[row].target != list->edges[0].target ||
                               number_in(table, 1) >= 0 ||
                               !scalar_parse(csv_table_cell(table, 2), SCALAR_FLOAT, &(Value){0});
    if (!shape->is_unsorted)
        note_order(shape, table);
}

/* Whether a later edge has this end of the first. */
static bool end_recurs(const EdgeList *list, bool is_target)
{
    uint32_t node = is_target ? list->edges[0].target : list->edges[0].source;
    bool is_alike = list->source == list->target;
    for (const Edge *edge = list->edges + 1; edge < list->edges + list->count; edge++)
        if (((is_alike || !is_target) && edge->source == node) ||
            ((is_alike || is_target) && edge->target == node))
            return true;
    return false;
}

static bool has_two_nodes_at_most(const EdgeList *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->edges[i].source > 1 || list->edges[i].target > 1)
            return false;
    return true;
}

/* Returns what is doubtful about the file as a whole, or NULL. */
static const char *doubt_of_columns(const EdgeShape *shape, const CsvTable *table,
                                    const EdgeList *list, bool is_square)
{
    if (is_square && (!shape->has_diagonal || list->count > FEW_ROWS))
        return "this looks like an adjacency matrix, but each row is read as one edge; save the "
               "graph as an edge list, or if it is one, write " CONFIRM;
    if (csv_table_has_header(table) || csv_table_width(table) < 3 || list->count < 3 ||
        list->source != list->target)
        return NULL;
    if (!shape->middle_varies)
        return "the second column is read as the target, but is one word throughout; if the third "
               "is meant, write {file: ..., header: [source, ~, target]}, and if not, " CONFIRM;
    if (!shape->is_unsorted && shape->latest / 10 > shape->largest)
        return "the first column is read as the source, but ascends as a time does; if it is one, "
               "write {file: ..., header: [t, source, target]}, and if not, " CONFIRM;
    return NULL;
}

/* Returns what else than an edge the first line of a file with no header may be, or NULL. */
static const char *doubt_of_first_row(const Checker *c, const EdgeShape *shape,
                                      const CsvTable *table, const EdgeList *list)
{
    const EntityNames *names = &c->entity_names[list->source];
    if (list->count < 2 || end_recurs(list, false))
        return NULL;
    if (shape->first_target == (int64_t)list->count - 1 && list->count > 3)
        return "this line is read as an edge; if it gives the numbers of nodes and edges, start it "
               "with #, and if not, write " CONFIRM;
    bool is_alone = !end_recurs(list, true);
    if (shape->counts_from_zero && csv_table_separator(table) != ' ' &&
        (is_alone || csv_table_width(table) > 2 || list->count > FEW_ROWS))
        return "this line is read as an edge; if it is the header that pandas writes, write {file: "
               "..., rename: {source: \"0\", target: \"1\"}}, and if not, " CONFIRM;
    if (is_alone && names->keys.is_text && !names->from.source)
        return "this line is read as an edge, between two nodes that have no other; if it is a "
               "header, write {file: ..., rename: {source: ..., target: ...}}, and if "
               "not, " CONFIRM;
    return NULL;
}

orr_status edge_shape_check(Checker *c, const EdgeShape *shape, const CsvTable *table,
                            const EdgeList *list)
{
    if (csv_table_ends_are_named(table) || csv_table_declared_nodes(table, 0) > 0)
        return ORR_OK;
    bool is_square = list->source == list->target && list->count > 2 &&
                     list->count == csv_table_width(table) - csv_table_has_labels(table);
    if (is_square && shape->first_target >= 0 && has_two_nodes_at_most(list))
        return refuse(c, shape->first_row,
                      "this is an adjacency matrix; save the graph as an edge list, with the two "
                      "ends of an edge on each line");
    const char *doubt = doubt_of_columns(shape, table, list, is_square);
    if (!doubt && !csv_table_has_header(table))
        doubt = doubt_of_first_row(c, shape, table, list);
    return doubt ? checker_warn(c, shape->first_row, "%s", doubt) : ORR_OK;
}
