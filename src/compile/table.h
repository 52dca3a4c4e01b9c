/* Tables: their declaration, and reading them in expressions. */
#ifndef ORRERY_COMPILE_TABLE_H
#define ORRERY_COMPILE_TABLE_H

#include "compile/check_code.h"

#define ROW_TYPE(table) ((Type){TYPE_ROW, {table}})

/* `tables` may be NULL. */
orr_status declare_tables(Checker *c, const YamlNode *tables);
/* Fills in all of the table but its name, from the map that declares it. */
orr_status read_table_file(Checker *c, const YamlNode *map, DataTable *table);

/* The table as the collection of its rows, or for a vector of its cells. */
orr_status table_term(Checker *c, uint32_t table, Position at, Term *term);
/* Makes a term whose value is a matrix's row also the collection of that row's cells. */
void term_offer_cells(const Checker *c, Term *term);
/* The row for a key, in a table that has keys. */
orr_status check_lookup(Checker *c, uint32_t table, const Syntax *key, const Expr **result);
/* `key in table`. */
orr_status check_has_key(Checker *c, uint32_t table, const Expr *key, const Expr **result);
/* `row.column`. */
orr_status check_column(Checker *c, const Expr *row, const Syntax *column, const Expr **result);

#endif
