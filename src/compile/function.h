/* A scenario's own functions. Each is expanded and checked where it is called, so it needs no types
 * and costs what its body would. Its parameters are locals, or stand for their arguments outright
 * where those cannot change. */
#ifndef ORRERY_COMPILE_FUNCTION_H
#define ORRERY_COMPILE_FUNCTION_H

#include "compile/check_code.h"

/* The `functions` in `holder`: the top level, with NO_INDEX, or a machine. */
orr_status declare_functions(Checker *c, const YamlNode *holder, uint32_t machine);

/* The function that `call` names here, or NULL if it is no call of one of the scenario's. */
const FunctionDecl *function_find(const Checker *c, const Syntax *call);
void offer_functions(const Checker *c, Suggestion *suggestion);

/* A call within an expression. The function may then change nothing but its own locals. */
orr_status check_function_term(Checker *c, const Syntax *call, const Type *hint, Term *term);
/* A call that is a whole action, or with `result` the whole right side of one. The function's
 * actions are added to `block`. */
orr_status check_function_action(Checker *c, const Syntax *call, const Type *hint, Block *block,
                                 Term *result);
/* `return value`. */
orr_status check_return_value(Checker *c, const Syntax *value, Position at, Block *block);
/* Refuses an action that changes the world, if it is part of an expression. */
orr_status expect_effects_allowed(Checker *c, Position at);

/* A function with a bare `return` cannot give a value. */
void note_bare_return(Checker *c);

#endif
