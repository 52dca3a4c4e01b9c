/* Collections that code computes: lists in brackets, `sorted` and its kin, and the members that a
 * local holds. The aggregates that need all their values at once are here too. */
#ifndef ORRERY_COMPILE_COLLECTION_H
#define ORRERY_COMPILE_COLLECTION_H

#include "compile/check_code.h"

/* `[a, b]`, `[E for v in C]` or a bare generator. The `hint` is for the members. */
orr_status check_list(Checker *c, const Syntax *syntax, const Type *hint, Term *term);

/* Whether the name is that of a function which check_collection_call takes. */
bool is_collection_function(const char *name);
void offer_collection_functions(Suggestion *suggestion);
orr_status check_collection_call(Checker *c, const Syntax *call, Term *term);

/* The collection's members as they are when it is evaluated. */
orr_status collection_copy(Checker *c, const Collection *collection, Collection *copy);
/* Puts a collection in the tree, for an action to point at. */
orr_status collection_keep(Checker *c, const Collection *collection, const Collection **kept);
/* Adds the action that gives a new local the collection's members. `name` is as for local_declare.
 */
orr_status declare_collection_local(Checker *c, const Syntax *name, const Collection *members,
                                    Block *block);
/* The members that a local holds. */
Collection local_members(const Checker *c, const Local *local, Position at);

/* Refuses a collection whose members are not of this type as they are. */
orr_status expect_members_of(Checker *c, const Collection *collection, Type type, const char *what);

#endif
