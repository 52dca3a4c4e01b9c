/* What the readers of a scenario's data files share: opening one, and reading its cells by type. */
#ifndef ORRERY_COMPILE_DATA_FILE_H
#define ORRERY_COMPILE_DATA_FILE_H

#include "compile/check_code.h"
#include "input/csv_table.h"

/* Reads the options at `node`, and the file that they name. Every data file's path is resolved
 * here. Only a population's file `takes_key`. */
orr_status data_file_load(Checker *c, const YamlNode *node, const char *what, bool takes_key,
                          CsvFile *file);

typedef orr_status (*TableReader)(Checker *c, CsvTable *table, void *context);

/* Opens the file as a table, has `reader` read it, and passes its warnings on. */
orr_status data_file_read(Checker *c, const CsvFile *file, CsvRequest request, TableReader reader,
                          void *context);

/* The column to ask for, to read values of this type. */
CsvColumn data_column(const Checker *c, const char *name, Type type);

/* Reads a cell of the present row as a number, a bool, a date, a label, a state or an entity's id.
 * If it holds no value, `present` is false and `value` is left alone. */
orr_status read_cell(Checker *c, CsvTable *table, size_t column, Type type, Value *value,
                     bool *present);

/* As read_cell, for a field, which has the type of its initial value. */
orr_status read_field_cell(Checker *c, CsvTable *table, size_t column, const char *name, Type type,
                           Value *value, bool *present);

#endif
