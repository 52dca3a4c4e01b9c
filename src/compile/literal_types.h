/* The two kinds of literal whose type only later code can show.
 *
 * A whole number with an exponent is a float, as in `temperature: 2e0`, unless the scenario needs
 * it as an int, as in `n: 1e6`. And the machine of `let best = none` may have to be guessed. Both
 * are provisional: when types clash, the checker notes the literals behind the clash, and then
 * checks the scenario afresh with their types put right. */
#ifndef ORRERY_COMPILE_LITERAL_TYPES_H
#define ORRERY_COMPILE_LITERAL_TYPES_H

#include "base/array.h"
#include "lower/tree.h"

struct Checker;

/* Says that a literal is an int, or a `none` of `machine`. The first two members are its key. */
typedef struct TypeFix {
    Position at;  /* of the literal; a Source outlives the checks, so its address names the file */
    uint64_t use; /* for a `none`, the machine and the sender that its code was checked for */
    uint32_t machine;
} TypeFix;

/* It outlives each check. A zeroed one is empty. */
typedef struct TypeFixes {
    ARRAY(TypeFix) fixes;
    size_t settled; /* so many are from earlier checks, and are sorted */
    unsigned checks;
} TypeFixes;

/* What an earlier check noted of the literal, or NULL. */
const TypeFix *type_fix_find(const struct Checker *c, const Expr *literal);
/* If `text` is a whole number with an exponent, makes its `literal` provisional, or an int. */
void literal_resolve_number(const struct Checker *c, const char *text, Expr *literal);
/* Notes the provisional literals that keep `expr` from being `wanted`, and says if there are any.
 */
orr_status type_fixes_record(struct Checker *c, const Expr *expr, Type wanted, bool *noted);
/* Ends a check, and says whether it noted any, so that another must follow. */
bool type_fixes_commit(TypeFixes *type_fixes);

#endif
