/* A scenario's tables. They are constants: loaded once, shared by all runs, and never logged. */
#ifndef ORRERY_MODEL_TABLE_H
#define ORRERY_MODEL_TABLE_H

#include "base/arena.h"
#include "base/value.h"
#include "model/schema.h"

typedef enum TableShape {
    TABLE_VECTOR, /* one row, whose cells are its members */
    TABLE_MATRIX, /* rows of one type and length, each of which is a collection */
    TABLE_RECORDS /* rows whose columns have names and types */
} TableShape;

/* What `table[x]` finds. */
typedef enum TableLookup {
    LOOKUP_POSITION, /* row x */
    LOOKUP_KEY,      /* the row whose key is x, or none */
    LOOKUP_PREVIOUS, /* the last row whose key is at most x */
    LOOKUP_LINEAR    /* the same, with its floats interpolated towards the next row's */
} TableLookup;

typedef struct TableColumn {
    const char *name;
    Type type;
} TableColumn;

typedef struct DataTable {
    const char *name;
    TableShape shape;
    uint32_t row_count, column_count;
    Type cell_type;             /* of a vector or a matrix */
    const TableColumn *columns; /* of records */

    /* The cells, row by row. If they depend on params this is NULL, and they are the run's settings
     * from the SettingId `first_setting` on. */
    const Value *cells;
    uint32_t first_setting;

    TableLookup lookup;
    uint32_t key_column;
    const uint32_t *slots; /* for LOOKUP_KEY: a hash table of rows + 1 */
    uint64_t slot_mask;
} DataTable;

#define NO_TABLE_ROW UINT32_MAX

/* Makes a table of records ready for its `lookup`. For a look-up between rows it sorts `cells`,
 * which are the table's own, by key. No key may be a NaN. `repeat` is set to the first row, in the
 * order given, whose key an earlier row has, or to NO_TABLE_ROW. False when memory runs out. */
bool table_index(DataTable *table, Value *cells, Arena *arena, uint32_t *repeat);

/* For LOOKUP_KEY. The result is -1 if no row has the key. */
int64_t table_find(const DataTable *table, Value key);

/* These need a sorted table with at least one row. Beyond its ends, the end rows hold. */
uint32_t table_row_at_or_before(const DataTable *table, double key);
double table_interpolate(const DataTable *table, double key, uint32_t column);

static inline double table_key_as_float(const DataTable *table, uint32_t row)
{
    Value key = table->cells[(size_t)row * table->column_count + table->key_column];
    return table->columns[table->key_column].type.kind == TYPE_FLOAT ? key.f : (double)key.i;
}

#endif
