/* Where nothing names an edge list's ends, any table passes for one. These checks look for the
 * common files that are something else, or whose first line is no edge. */
#ifndef ORRERY_COMPILE_EDGE_DOUBTS_H
#define ORRERY_COMPILE_EDGE_DOUBTS_H

#include "compile/data_file.h"
#include "compile/edge_file.h"

/* What the rows read so far look like. Start it zeroed. */
typedef struct EdgeShape {
    Position first_row;
    bool counts_from_zero; /* the first row is 0, 1, 2, ... */
    int64_t first_target;  /* as a number, or -1 */
    bool has_diagonal;     /* the nth cell of some nth row is not 0 */
    bool middle_varies;    /* the targets are not all one word, or a number follows one */
    bool is_unsorted;      /* the first cells are not whole numbers that ascend */
    int64_t latest;        /* the last of the first cells */
    int64_t largest;       /* of the second and third cells */
} EdgeShape;

/* Takes note of the present row, which must be the list's last edge. */
void edge_shape_note(EdgeShape *shape, const CsvTable *table, const EdgeList *list);

/* Once all the rows are read, refuses the file or warns of it, if it has such a shape. */
orr_status edge_shape_check(Checker *c, const EdgeShape *shape, const CsvTable *table,
                            const EdgeList *list);

#endif
