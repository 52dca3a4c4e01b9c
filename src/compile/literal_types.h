/* Infers the types of the two kinds of literal whose type only later code can show.
 *
 * A whole number with an exponent is a float, as in `temperature: 2e0`, unless the scenario needs
 * it as an int, as in `n: 1e6`. And the machine of `let best = none` may have to be guessed. Both
 * get a provisional type. When types clash, the checker records a fix for each provisional literal
 * behind the clash, and then checks the whole scenario again with the fixes applied. */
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

/* The fixes so far, which outlive each check. A zeroed TypeFixes is empty. */
typedef struct TypeFixes {
    ARRAY(TypeFix) fixes;
    size_t settled; /* this many are from earlier checks, and are sorted */
    unsigned checks;
} TypeFixes;

/* Returns the fix that an earlier check recorded for the literal, or NULL. */
const TypeFix *type_fix_find(const struct Checker *c, const Expr *literal);
/* If `text` is a whole number with an exponent, makes `literal` an int if it has a fix, and
 * otherwise marks it provisional. */
void literal_resolve_number(const struct Checker *c, const char *text, Expr *literal);
/* Records a fix for each provisional literal that keeps `expr` from having the type `wanted`.
 * `noted` says whether there was any. */
orr_status type_fixes_record(struct Checker *c, const Expr *expr, Type wanted, bool *noted);
/* Ends a check. Returns true if it recorded any fix, so that another check must follow. */
bool type_fixes_commit(TypeFixes *type_fixes);

#endif
