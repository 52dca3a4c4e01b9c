/* A scenario's code with every name resolved and every type checked: what the checker hands to
 * the lowering. Nothing here can be wrong, so the lowering reports only limits.
 *
 * Conversions are explicit. The operands of an operator, the arms of a conditional, an argument
 * and its parameter, a value and its destination are all floats or all not; a bool serves as an
 * int as it is. A bare `none` is a literal -1 of the entity type that its place expects. */
#ifndef ORRERY_LOWER_TREE_H
#define ORRERY_LOWER_TREE_H

#include "model/model.h"

typedef enum ExprKind {
    EXPR_LITERAL, /* `value`; a state's is its number in the schema */
    EXPR_PARAM,   /* `index` */
    EXPR_LOCAL,   /* `index` */
    EXPR_PAYLOAD, /* `index` */
    EXPR_TURN,
    EXPR_SELF,
    EXPR_SENDER,

    /* Of the entity args[0], which is EXPR_SELF for a bare name. */
    EXPR_FIELD, /* the field or reference `index` */
    EXPR_ID,
    EXPR_STATE,
    EXPR_X,
    EXPR_Y,
    EXPR_Z,
    EXPR_ELEMENT, /* of its list `index`, at args[1] */

    EXPR_BY_ID,         /* Machine[args[0]] */
    EXPR_CELL,          /* Machine[args[0], args[1]], with args[2] if its grid has depth */
    EXPR_CHECK_CREATED, /* the entity args[0]; the run fails if it is a neighbour that is yet to be
                           made */

    EXPR_AT,     /* the member of `generator->over` at the position args[0] */
    EXPR_LOOKUP, /* the row of the table `type.table` for the key args[0] */
    EXPR_COLUMN, /* the column `index` of the row args[0] */

    EXPR_FIND_LINK,  /* the link of the entity args[0] with args[1], on the side `type.side` */
    EXPR_LINK_OTHER, /* the far end of the link args[0] */
    EXPR_LINK_FIELD, /* its link field `index` */

    EXPR_RESULT,  /* the result whose number is args[0] */
    EXPR_GROUP,   /* of the entity args[0], in the grouping `index` */
    EXPR_ENTRIES, /* how often the subset args[0] of the grouping `index` has been entered */

    EXPR_SHORTEST_WAY, /* for the difference args[0] between two values of the coordinate `index` */
    EXPR_NEAREST,      /* the member of `generator->over` that is closest to the entity args[0] */

    EXPR_TO_FLOAT, /* from an int or a bool */
    EXPR_NEGATE,
    EXPR_ADD,
    EXPR_SUBTRACT,
    EXPR_MULTIPLY,
    EXPR_DIVIDE, /* floats only */
    EXPR_FLOOR_DIVIDE,
    EXPR_MODULO,
    EXPR_POWER,

    /* Entities of two machines may be compared: they are equal only if both are none. */
    EXPR_EQUAL,
    EXPR_NOT_EQUAL,
    EXPR_LESS,
    EXPR_LESS_EQUAL,
    EXPR_GREATER,
    EXPR_GREATER_EQUAL,

    EXPR_NOT, /* these three take bools */
    EXPR_AND,
    EXPR_OR,
    EXPR_IF,  /* args[1] if args[0] else args[2] */
    EXPR_LET, /* args[1], with the local `index` set to args[0]; for chained comparisons */

    /* The float args[0] as whole turns. It lasts at least `value`, and `index` is its place in
     * Model.rounded. */
    EXPR_DURATION,

    EXPR_WAITED,       /* the turns since the entity entered its state, in `on_hold` */
    EXPR_TOTAL_IN_USE, /* these two are of the resource `index`, over all its owners */
    EXPR_TOTAL_WAITING,

    EXPR_FUNCTION, /* args[0], after the actions of `call` */
    EXPR_CALL,     /* the Function `index` */
    EXPR_AGGREGATE /* the Aggregate `index`, over `generator` */
} ExprKind;

/* Arguments are floats, except where noted. */
typedef enum Function {
    FUNCTION_ABS, /* an int or a float */
    FUNCTION_MIN, /* two ints or two floats; more are nested, leftmost innermost */
    FUNCTION_MAX,
    FUNCTION_SQRT,
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_ATAN2,
    FUNCTION_TAN,
    FUNCTION_TANH,
    FUNCTION_LOG10,
    FUNCTION_LGAMMA,
    FUNCTION_HYPOT,
    FUNCTION_FLOOR, /* The checker leaves these four out where the argument is an int. */
    FUNCTION_CEIL,
    FUNCTION_ROUND,
    FUNCTION_INT,
    FUNCTION_RANDOM,
    FUNCTION_CHANCE,
    FUNCTION_UNIFORM,
    FUNCTION_UNIFORM_INT, /* ints */
    FUNCTION_NORMAL,
    FUNCTION_LOGNORMAL,
    FUNCTION_EXPONENTIAL,
    FUNCTION_GAMMA,
    FUNCTION_WEIBULL,
    FUNCTION_TRIANGULAR,
    FUNCTION_BETA,
    FUNCTION_PARETO,
    FUNCTION_NEGATIVE_BINOMIAL,
    FUNCTION_POISSON,
    FUNCTION_BINOMIAL, /* an int and a float */
    FUNCTION_GEOMETRIC
} Function;

typedef enum Aggregate {
    AGGREGATE_COUNT, /* of the members that pass the filter; `element` is not evaluated */
    AGGREGATE_SUM,
    AGGREGATE_MEAN, /* of ints, bools or floats, unconverted */
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_ANY,
    AGGREGATE_ALL,
    AGGREGATE_FIRST,
    AGGREGATE_LAST,
    AGGREGATE_PICK,
    AGGREGATE_ARGMAX,
    AGGREGATE_ARGMIN,
    AGGREGATE_SD,       /* these three take floats */
    AGGREGATE_QUANTILE, /* the quantile args[0] */
    AGGREGATE_PICK_WEIGHTED
} Aggregate;

typedef enum CollectionKind {
    COLLECTION_MACHINE,   /* the machine `member.machine` */
    COLLECTION_STATE,     /* the state `index` */
    COLLECTION_NEIGHBORS, /* of the entity args[0] */
    COLLECTION_LIST,      /* the list `index` of the entity args[0] */
    COLLECTION_INVERSE,   /* those whose reference `index` is the entity args[0] */
    COLLECTION_HOLDERS,   /* these two are of the resource `index` of the owner args[0] */
    COLLECTION_WAITERS,
    COLLECTION_LOCAL,    /* the members that the local `index` holds */
    COLLECTION_COMPUTED, /* by the Computation `index` */
    COLLECTION_LINKED,  /* those linked with the entity args[0], on the side `index` of a network */
    COLLECTION_LINKS,   /* the links to them */
    COLLECTION_SUBSET,  /* the subset args[0] of the grouping `index` */
    COLLECTION_SAMPLES, /* of the series whose number is args[0] */
    COLLECTION_ROWS,    /* of the table `index` */
    COLLECTION_CELLS,   /* of the row args[0] of the table `index` */
    COLLECTION_RANGE,   /* from args[0] up to, not including, args[1] */
    COLLECTION_KIND_COUNT
} CollectionKind;

/* All but the first work on a `generator`. */
typedef enum Computation {
    COMPUTE_ITEMS,    /* the `items` */
    COMPUTE_ELEMENTS, /* its elements */
    COMPUTE_SORTED,
    COMPUTE_ARGSORT,
    COMPUTE_SHUFFLED,
    COMPUTE_NEAR,  /* its members within the radius args[0] of the entity args[1] */
    COMPUTE_SAMPLE /* of the size args[0] */
} Computation;

typedef struct Expr Expr;

/* A call of one of the scenario's functions, within an expression. */
typedef struct Call {
    Position at;
    const struct Action *actions; /* which run first, and change only locals */
} Call;

typedef struct Collection {
    CollectionKind kind;
    Position at;
    Type member;
    uint32_t index;
    const Expr *args[2];
    /* The rest are for a computed collection. */
    const struct Generator *generator;
    const Expr *const *items;
    uint32_t item_count;
    const Call *call; /* or NULL */
} Collection;

/* `element for LOCAL in over if filter`. A bare collection has no element, filter or local. */
typedef struct Generator {
    Collection over;
    uint32_t local;
    const Expr *element;           /* NULL only for a bare collection */
    const Expr *filter;            /* or NULL */
    const struct Generator *inner; /* a further `for`; only computed collections have one */
} Generator;

struct Expr {
    ExprKind kind;
    Type type;
    Position at;
    uint32_t index;
    bool provisional; /* of a literal: see compile/literal_types.h */
    Value value;
    const Expr *args[3]; /* NULL past the last */
    const Generator *generator;
    const Call *call;
};

static inline Type generator_element_type(const Generator *generator)
{
    return generator->element ? generator->element->type : generator->over.member;
}

/* Whether it has no operands, so that evaluating it is cheap and can neither fail nor draw. */
static inline bool expr_is_leaf(const Expr *expr)
{
    return expr->kind == EXPR_LITERAL || expr->kind == EXPR_PARAM || expr->kind == EXPR_LOCAL ||
           expr->kind == EXPR_PAYLOAD || expr->kind == EXPR_TURN || expr->kind == EXPR_SELF ||
           expr->kind == EXPR_SENDER;
}

static inline bool expr_is_equality(const Expr *expr)
{
    return expr->kind == EXPR_EQUAL || expr->kind == EXPR_NOT_EQUAL;
}

static inline bool expr_is_comparison(const Expr *expr)
{
    return expr_is_equality(expr) || expr->kind == EXPR_LESS || expr->kind == EXPR_LESS_EQUAL ||
           expr->kind == EXPR_GREATER || expr->kind == EXPR_GREATER_EQUAL;
}

typedef enum ActionKind {
    ACTION_LET,            /* declares the local `index`, set to `value` */
    ACTION_SET_LOCAL,      /* `v += E` arrives as `v = v + E` */
    ACTION_LET_COLLECTION, /* these two do the same with the members of `collection` */
    ACTION_SET_COLLECTION,
    ACTION_SET, /* the own field or reference `index` */
    ACTION_ADD, /* the own int or float field `index` */
    ACTION_SUBTRACT,
    ACTION_PUSH, /* the own list `index`. `let v = pop_first(l)` is a LET of first(l), then a pop */
    ACTION_POP_FIRST,
    ACTION_POP_LAST,
    ACTION_REMOVE,
    ACTION_CLEAR,
    ACTION_INSERT, /* these four take a `position` */
    ACTION_SET_ELEMENT,
    ACTION_ADD_TO_ELEMENT,
    ACTION_SUBTRACT_FROM_ELEMENT,
    ACTION_LINK, /* to `value` in the network `index`, with `arguments` and `named_count` */
    ACTION_UNLINK,
    ACTION_RECORD, /* the float `value`, in the tally `index`; `arguments` may give a group */
    ACTION_RETURN,
    ACTION_DROP,
    ACTION_IF,    /* `value`, `body`, `otherwise` */
    ACTION_WHILE, /* `value`, `body` */
    ACTION_FOR,   /* the local `index` over `collection`, `body` */
    ACTION_BREAK,
    ACTION_CONTINUE,
    ACTION_CALL,   /* a function's `body`, which an ACTION_RETURN within it leaves */
    ACTION_PRINT,  /* of the `arguments` */
    ACTION_ASSERT, /* that `value` holds, or else fails with the `arguments` */
    ACTION_SEND,   /* on the route `index` to `value` or `collection`, with `arguments`, `delay` */
    ACTION_SPAWN,  /* the machine `index`, with `arguments`, `instant`, `binds`, `local` */
    ACTION_WAKE_AFTER, /* the int `value` */
    ACTION_WAKE_AT,
    ACTION_WAKE_NEVER,

    ACTION_KIND_COUNT
} ActionKind;

typedef struct Argument {
    const Expr *value;
    uint32_t field; /* that a spawn or a link sets; for a record, the tally of its first group */
    /* An item of `print` or `assert` may have one of these in place of a value. */
    const char *text;
    const Collection *collection;
} Argument;

typedef struct Action {
    ActionKind kind;
    Position at;
    uint32_t index;
    const Expr *value;
    const Expr *position; /* in a list */
    const Collection *collection;
    const struct Action *body, *otherwise;
    const Argument *arguments;
    uint32_t argument_count;
    uint32_t named_count; /* of a link's arguments; the rest apply only if it is new */
    const Expr *delay;    /* an int; NULL for none */
    bool instant, binds;
    uint32_t local;
    const struct Action *next; /* in its block */
} Action;

/* An event or a handler. Any expression may be NULL. */
typedef struct Choice {
    Position at;
    uint32_t event; /* its number in the schema, if it is an event */
    const Expr *when;
    const Expr *weight; /* a float: its `weight` or its `probability` */
    const Action *actions;
    const Expr *to;
} Choice;

typedef enum Decision { DECISION_FIRST, DECISION_WEIGHTED, DECISION_PROBABILITY } Decision;

/* A state's events, or the handlers of one message, and the rule that chooses among them. */
typedef struct Selection {
    Position at;
    Decision decision;
    const Choice *choices;
    uint32_t choice_count;
} Selection;

typedef struct StateCode {
    Selection events;
    /* An int of turns; NULL for `forever`, for a passive state and under `work: turn`. */
    const Expr *dwell;
    const Action *on_hold;
} StateCode;

/* One item of a state's `hold`. */
typedef struct HoldCode {
    Position at;
    const Expr *owner;     /* an entity, or the int 0 for a resource with no owner */
    const Expr *priority;  /* a float */
    const Expr *amount;    /* an int */
    const Expr *patience;  /* an int of turns; TURN_FOREVER if none was given */
    const Expr *otherwise; /* the state that `else` gives, or NULL */
} HoldCode;

typedef struct MachineCode {
    Position at;
    const Expr *const *initial; /* by field, from the machine's first; NULL for references, lists */
    const Expr *initial_state;  /* or NULL */
    const Action *on_create;
} MachineCode;

/* The handlers that one state has for a route's message. */
typedef struct StateGroup {
    uint32_t state;
    Selection handlers;
} StateGroup;

/* The recipient's handlers, checked with `sender` as the route's sender. */
typedef struct RouteCode {
    const Type *payload;
    const StateGroup *groups; /* by state, ascending */
    uint32_t group_count;
    const Selection *fallback;      /* the machine's own group, or NULL */
    uint32_t first_with_same_inbox; /* if it is watched: the first route with its recipient and
                                       message */
} RouteCode;

typedef struct Tree {
    const Expr *const *settings; /* [id - 1]; params and literals only, no draws */
    const MachineCode *machines;
    const StateCode *states;
    const RouteCode *routes;
    const HoldCode *holds;
    const Expr *const *capacities; /* ints, by resource */
    const Expr *stop_when;         /* or NULL */
    const Expr *const *series;     /* floats */
    const Expr *const *averages;   /* floats */
    const Expr *const *finals;
    const Expr *const *invariants;    /* bools */
    const Expr *const *link_initials; /* by link field */
    uint32_t local_count; /* every local's number is below this; numbers may be used again */
} Tree;

#endif
