/* The short table of results that ends a run, a sweep or a merge. */
#ifndef ORRERY_CLI_RESULT_TABLE_H
#define ORRERY_CLI_RESULT_TABLE_H

#include "store/merge/merge.h"

/* Prints the table on standard output. Whatever does not fit the screen, or memory, is left out,
 * since the output files hold it all. */
void result_table_print(const Experiment *experiment, const MergeReport *report, const char *folder,
                        double seconds);

#endif
