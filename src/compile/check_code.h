/* The checking of expressions and actions, in the checker's present scope.
 *
 * `what` names a value's place in messages, as "'when'" or "the delay". A `hint` is the type that
 * the place wants, if that is known: it says whose state a bare name is. */
#ifndef ORRERY_COMPILE_CHECK_CODE_H
#define ORRERY_COMPILE_CHECK_CODE_H

#include "compile/checker.h"

/* What an expression such as `a`, `a.b` or `a[i]` stands for: a value, a collection, or both. */
typedef struct Term {
    const Expr *value;  /* NULL if it is only a collection */
    bool is_collection; /* Machine.State is both */
    Collection collection;
} Term;

/* scope.c */

/* Starts a scope with no locals. `machine` is NO_INDEX for a setting or an observer. */
void scope_enter(Checker *c, ScopeKind kind, uint32_t machine);
bool scope_has_self(const Checker *c);
/* Records that the code reads `machine`, which puts both in one partition. Fails in a scope that
 * may not read the world. */
orr_status scope_read(Checker *c, uint32_t machine, Position at);
/* Refuses a call that draws, where there is no entity's stream to draw from. */
orr_status scope_draw(Checker *c, const Syntax *call);
/* A local lasts until `local_count` is set back. If `name->name` is NULL, it is hidden. */
orr_status local_declare(Checker *c, const Syntax *name, Type type, uint32_t *number);
/* Counts one more level of nesting, which the caller takes off again. The parser bounds each
 * expression, and this bounds what calls make of them. A level of syntax takes up to three. */
orr_status scope_descend(Checker *c, Position at);
Local *local_find(Checker *c, const char *name);
/* Makes a node, either a read of the local or a `none` assigned to it, whose type local_resolve
 * fills in later. */
orr_status local_add_unresolved_use(Checker *c, Local *local, ExprKind kind, Position at,
                                    const Expr **use);
void local_resolve(Local *local, Type type);
/* Resolves a local that must be typed now to the likeliest machine that has `member`, which may be
 * NULL. A wrong guess is corrected through literal_types.h. */
void local_guess_machine(Checker *c, Local *local, const char *member);

/* convert.c */

orr_status expr_new(Checker *c, Expr expr, const Expr **result);
orr_status expr_int(Checker *c, int64_t number, Position at, const Expr **result);
bool type_is_number(Type type);
/* The type that can hold both, if they are numbers. Otherwise it is the first. */
Type type_common(Type first, Type second);
/* Whether it is a `none` that belongs to no machine yet. */
bool expr_is_none(const Expr *expr);
orr_status expr_expect_number(Checker *c, const Expr *expr, const char *what);
orr_status expr_convert(Checker *c, const Expr **expr, Type type, const char *what);
/* Converts both numbers to floats if either is one. `type` is set to float or int. */
orr_status expr_promote(Checker *c, const Expr **left, const Expr **right, const char *what,
                        Type *type);
/* Converts a number to an int, by `function` if it is a float. */
orr_status expr_to_int(Checker *c, const Expr **expr, Function function, const char *what);
/* As expr_convert, for the variable `name`, whose type came from `initial` if that is not NULL. */
orr_status expr_store(Checker *c, const Expr **expr, Type type, const char *name,
                      const Expr *initial);

/* expression.c */

orr_status check_value(Checker *c, const Syntax *syntax, const Type *hint, const Expr **result);
orr_status check_as(Checker *c, const Syntax *syntax, Type type, const char *what,
                    const Expr **result);
/* The term's value, or an error at `syntax` if it is only a collection. */
orr_status term_value(Checker *c, const Term *term, const Syntax *syntax, const Expr **result);
orr_status check_arithmetic(Checker *c, TokenKind op, Position at, const Expr *left,
                            const Expr *right, const Expr **result);
/* Gives an EXPR_IF the type that both its arms can take. */
orr_status finish_conditional(Checker *c, Expr expr, const Expr **result);
/* As read_syntax. Where the hint is an enum, a label needs no quotes but YAML's own. */
orr_status read_hinted(Checker *c, const YamlNode *node, const Type *hint, const char *what,
                       const Syntax **syntax);
orr_status read_syntax(Checker *c, const YamlNode *node, const char *what, const Syntax **syntax);
/* These two leave `result` alone if `node` is NULL. */
orr_status read_value(Checker *c, const YamlNode *node, const char *what, const Expr **result);
orr_status read_as(Checker *c, const YamlNode *node, Type type, const char *what,
                   const Expr **result);

/* compare.c */

orr_status check_comparison(Checker *c, const Syntax *syntax, const Expr **result);

/* term.c */

/* Any expression or collection. */
orr_status check_term(Checker *c, const Syntax *syntax, const Type *hint, Term *term);
/* As check_collection, with a hint for the members of a list in brackets. */
orr_status check_collection_of(Checker *c, const Syntax *syntax, const Type *hint, const char *what,
                               Collection *collection);
orr_status check_collection(Checker *c, const Syntax *syntax, const char *what,
                            Collection *collection);

/* index.c */

orr_status check_index(Checker *c, const Syntax *syntax, Term *term);
/* An int, or a label, which stands for its position. */
orr_status check_position(Checker *c, const Syntax *index, const Expr **result);

/* name_errors.c */

/* Finds a member of `machine`, or fails with a suggestion of the nearest name. */
orr_status find_member(Checker *c, uint32_t machine, const char *name, Position at, Symbol *member);
orr_status find_payload(Checker *c, uint32_t message, const char *name, Position at,
                        uint32_t *slot);
orr_status refuse_unknown_state(Checker *c, uint32_t owner, const char *name, Position at);
/* Writes the error for a bare name that means nothing in this scope. */
orr_status refuse_unknown(Checker *c, const Syntax *name, const Type *hint);

/* builtin_call.c */

orr_status check_call(Checker *c, const Syntax *call, const Expr **result);
orr_status check_range(Checker *c, const Syntax *call, Collection *range);
/* Fails unless the call has `count` arguments. `parameters` lists their names for the error. */
orr_status check_arity(Checker *c, const Syntax *call, uint32_t count, const char *parameters);

/* aggregate.c */

extern const char *const AGGREGATE_NAMES[AGGREGATE_ARGMIN + 1];
orr_status check_aggregate(Checker *c, const Syntax *call, Aggregate aggregate,
                           const Expr **result);

/* action.c */

/* Where the next action of a block goes. */
typedef struct Block {
    const Action **end;
    Action *last; /* the action added last */
} Block;

orr_status block_add(Checker *c, Block *block, Action action);
/* Checks a block of actions; `node` may be NULL. The block's locals stay in scope, so that `to` can
 * read them. */
orr_status check_actions(Checker *c, const YamlNode *node, const Action **actions);

/* statement.c */

orr_status check_statement(Checker *c, const YamlNode *node, Block *block);
bool is_statement_function(const char *name);
orr_status check_builtin_action(Checker *c, const Syntax *syntax, Action *action);

/* print_assert.c */

orr_status check_print(Checker *c, const Syntax *call, Action *action);
orr_status check_assert(Checker *c, const Syntax *call, Action *action);
/* Makes an assertion that has no items show its own text. */
orr_status assert_shows_source(Checker *c, const char *source, Action *action);

/* assignment.c */

orr_status check_assignment(Checker *c, const Statement *statement, Block *block);
/* Anything that can stand right of `=`. Actions that must run first are added to the block. */
orr_status check_source(Checker *c, const Syntax *syntax, const Type *hint, Block *block,
                        Term *term);
/* Adds the action that puts a value in a new hidden local, and makes `*value` a read of that. */
orr_status hold_in_local(Checker *c, const Expr **value, Block *block);
/* The list that `editor`, such as "push", is to change. */
orr_status find_own_list(Checker *c, const Syntax *name, const char *editor, uint32_t *list);
/* Refuses any member but a field or a reference. */
orr_status expect_writable(Checker *c, const Symbol *member, Position at);
/* Refuses a writable member that is not an int or a float. */
orr_status expect_numeric_field(Checker *c, const Symbol *member, Position at);

/* target.c */

/* Fills in the rest of a send, whose map is `send`, once its recipient machine is known. */
typedef orr_status CompleteSend(Checker *c, const YamlNode *send, uint32_t recipient,
                                Action *action);
orr_status check_send(Checker *c, const YamlEntry *send, const char *const *keys,
                      CompleteSend *complete, Action *action);

/* send.c */

/* These two read the name of another entity's field or reference, and a value for it. */
orr_status read_writable(Checker *c, const YamlNode *name, uint32_t machine, Symbol *member);
orr_status read_argument(Checker *c, const YamlNode *node, const Symbol *member,
                         Argument *argument);
orr_status check_emit(Checker *c, const YamlNode *node, Action *action);
orr_status check_update(Checker *c, const YamlNode *node, Action *action);

/* spawn.c */

orr_status check_spawn(Checker *c, const YamlNode *node, Action *action);

#endif
