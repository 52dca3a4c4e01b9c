/* A machine's `from` file, which has a row for each entity. */
#ifndef ORRERY_COMPILE_POPULATION_FILE_H
#define ORRERY_COMPILE_POPULATION_FILE_H

#include "compile/checker.h"

/* Loads the file, and counts its rows and reads their keys. */
orr_status read_population_keys(Checker *c, const YamlNode *from, uint32_t machine);
/* Reads the other columns, once the keys of every machine are known. */
orr_status read_population_columns(Checker *c, uint32_t machine);

#endif
