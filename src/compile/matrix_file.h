/* A table that is a file's grid of numbers, with or without labels above and beside them. */
#ifndef ORRERY_COMPILE_MATRIX_FILE_H
#define ORRERY_COMPILE_MATRIX_FILE_H

#include "compile/checker.h"

/* Fills in all of the table but its name. */
orr_status read_matrix_file(Checker *c, const YamlNode *node, DataTable *table);

#endif
