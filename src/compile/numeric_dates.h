/* Dates that a file holds as numbers, which are not read as the time since the start. */
#ifndef ORRERY_COMPILE_NUMERIC_DATES_H
#define ORRERY_COMPILE_NUMERIC_DATES_H

#include "compile/data_file.h"

/* Once a table has been read, warns of each column of such dates. */
orr_status check_numeric_dates(Checker *c, const CsvTable *table, const CsvRequest *request);

#endif
