/* A network's edge file, as sorted links with no loops or repeats. */
#include "compile/network.h"

#include "base/plural.h"
#include "compile/edge_file.h"

typedef struct NumberedEdge {
    Edge edge;
    uint32_t row;
} NumberedEdge;

static EdgeList list_of(const Checker *c, uint32_t network)
{
    const Network *about = &c->networks[network];
    return (EdgeList){node_get(c->network_nodes[network].value, "edges"), about->source,
                      about->target, .directed = about->directed};
}

static int compare_edges(const void *a, const void *b)
{
    const NumberedEdge *first = a, *second = b;
    if (first->edge.source != second->edge.source)
        return first->edge.source < second->edge.source ? -1 : 1;
    if (first->edge.target != second->edge.target)
        return first->edge.target < second->edge.target ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

static void sort_edges(const EdgeList *list, NumberedEdge *sorted)
{
    for (uint32_t row = 0; row < list->count; row++) {
        Edge edge = list->edges[row];
        bool swaps = !list->directed && edge.source > edge.target;
        sorted[row] = (NumberedEdge){swaps ? (Edge){edge.target, edge.source} : edge, row};
    }
    qsort(sorted, list->count, sizeof *sorted, compare_edges);
}

static orr_status warn_of_left_out(Checker *c, const EdgeList *list, size_t loops, size_t repeats)
{
    if (loops > 0)
        TRY(checker_warn(c, list->file->at,
                         "the file has %zu link%s from an entity to itself, left out", loops,
                         plural(loops)));
    if (repeats == 0)
        return ORR_OK;
    return checker_warn(
        c, list->file->at, "the file has %zu repeated link%s, and the last row of each is kept%s",
        repeats, plural(repeats),
        list->directed ? "" : "; if a,b and b,a are two links, write 'directed: true'");
}

/* The links that remain take the place of the list's edges. */
static orr_status keep_distinct(Checker *c, const EdgeList *list, InitialLinks *links)
{
    NumberedEdge *sorted;
    uint32_t *rows;
    TRY(TREE_NEW(c, sorted, list->count));
    TRY(MODEL_NEW(c, rows, links->column_count > 0 ? list->count : 0));
    sort_edges(list, sorted);
    size_t kept = 0, loops = 0;
    for (size_t i = 0; i < list->count; i++) {
        Edge edge = sorted[i].edge;
        links->highest.source = edge.source;
        links->highest.target =
            edge.target > links->highest.target ? edge.target : links->highest.target;
        bool is_loop = list->source == list->target && edge.source == edge.target;
        loops += is_loop;
        if (is_loop || (i + 1 < list->count && sorted[i + 1].edge.source == edge.source &&
                        sorted[i + 1].edge.target == edge.target))
            continue;
        if (links->column_count > 0)
            rows[kept] = sorted[i].row;
        list->edges[kept++] = edge;
    }
    links->generator.edges = list->edges;
    links->generator.edge_count = kept;
    links->rows = rows;
    return warn_of_left_out(c, list, loops, list->count - kept - loops);
}

orr_status read_network_edges(Checker *c, uint32_t network, InitialLinks *links)
{
    const Network *about = &c->networks[network];
    const LinkField *fields = c->model->schema.link_fields + about->first_field;
    EdgeList list = list_of(c, network);
    EdgeColumn *columns;
    TRY(TREE_NEW(c, list.fields, about->field_count));
    TRY(MODEL_NEW(c, columns, about->field_count));
    for (uint32_t i = 0; i < about->field_count; i++)
        list.fields[list.field_count++] = (EdgeField){fields[i].name, .type = fields[i].type};
    TRY(read_edge_list(c, &list));
    if (list.count > MAX_INITIAL_LINKS)
        return refuse(c, list.file->at, "the file has more than the limit of %d links",
                      MAX_INITIAL_LINKS);
    links->columns = columns;
    for (uint32_t i = 0; i < about->field_count; i++)
        if (list.fields[i].values)
            columns[links->column_count++] =
                (EdgeColumn){about->first_field + i, list.fields[i].values, list.fields[i].present};
    return keep_distinct(c, &list, links);
}
