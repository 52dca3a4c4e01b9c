/* The short table of results that ends a run, a sweep or a merge. */
#ifndef ORRERY_CLI_RESULT_TABLE_H
#define ORRERY_CLI_RESULT_TABLE_H

#include "store/merge/merge.h"

/* On standard output. What there is no room or memory for is left out: the files hold it all. */
void result_table_print(const Experiment *experiment, const MergeReport *report, const char *folder,
                        double seconds);

#endif
