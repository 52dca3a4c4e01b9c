/* Prints a machine's entities or a network's links at one turn, as columns in a line of JSON. */
#ifndef ORRERY_CLI_COLUMN_PRINTER_H
#define ORRERY_CLI_COLUMN_PRINTER_H

#include "replay/state.h"

typedef struct ColumnPrinter {
    Schema names;    /* quoted */
    uint32_t number; /* of the machine or the network */
    /* If the machine is on a grid, its width, height and depth in this run; else 0. */
    int64_t grid[3];
} ColumnPrinter;

/* The context of each is a ColumnPrinter. */
SnapshotVisitor column_printer_entities, column_printer_links;

#endif
