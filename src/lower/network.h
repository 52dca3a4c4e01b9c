/* Lowers the code that reads and changes networks. */
#ifndef ORRERY_LOWER_NETWORK_H
#define ORRERY_LOWER_NETWORK_H

#include "lower/lowering.h"

/* EXPR_FIND_LINK, EXPR_LINK_OTHER or EXPR_LINK_FIELD. */
Reg lower_link_read(Lowering *lowering, const Expr *expr);
/* ACTION_LINK or ACTION_UNLINK. */
void lower_link_edit(Lowering *lowering, const Action *action);
/* Sets the program's `link_values`. */
void lower_initial_link_values(Lowering *lowering, Arena *arena);

#endif
