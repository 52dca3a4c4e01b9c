/* What the files that check measures share. */
#ifndef ORRERY_COMPILE_MEASURE_H
#define ORRERY_COMPILE_MEASURE_H

#include "compile/check_code.h"

/* Each group is checked and compiled as a measure of its own. */
enum { GROUPS_MAX = 1000 };

#define NO_GROUPS ((Grouping){.machine = NO_INDEX, .group_count = 1})

/* grouping.c */

/* Reads a `by`, and gives the grouping's number in the schema. */
orr_status read_grouping(Checker *c, const YamlNode *by, uint32_t *number);
/* Gives a key the labels of its type, which is an enum, a state or a bool. */
orr_status group_key_label(Checker *c, GroupKey *key, Position at);
bool group_keys_equal(const GroupKey *one, const GroupKey *other);
/* The name of a group's series or result, as in `cases[65+,F]`. */
orr_status group_name(Checker *c, const GroupOfMeasure *of, const char **name);
/* In a measure with a `by`, cuts a collection of that machine down to the group in scope. */
orr_status cut_to_group(Checker *c, Collection *collection);
orr_status check_entered(Checker *c, const Syntax *call, const Expr **result);

/* measure_names.c */

/* Lets results read the measure by its name. */
orr_status declare_measure(Checker *c, MeasureDecl measure);
bool is_series_name(const Checker *c, const char *name);
/* Whether this is `NAME` or `series.NAME`, perhaps with [labels], and has no other meaning. */
bool names_measure(Checker *c, const Syntax *syntax, const Type *hint);
orr_status measure_term(Checker *c, const Syntax *syntax, Term *term);

/* result_columns.c */

/* Refuses results that would give results.csv or summary.csv two columns of one name. `positions`
 * is by result. */
orr_status check_result_columns(Checker *c, const Position *positions);

/* tally.c */

/* Finds a tally in which `machine` records, and adds it if it is new. */
orr_status find_tally(Checker *c, const char *name, Position at, uint32_t machine, uint32_t *index);
orr_status check_record(Checker *c, const Syntax *call, Action *action);

/* ignores.c */

/* This needs all the routes. */
orr_status check_ignores(Checker *c);

/* creation_order.c */

/* Warns of an on_create that reads an inverse too early. This needs the model's program. */
orr_status warn_of_unfilled_inverses(Checker *c);

#endif
