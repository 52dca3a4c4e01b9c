/* What the passes of the front end share. They run in this order, each over the whole scenario:
 *
 *   top_level.c   the regime and limits, with params.c
 *   machine.c     the names of machines and their members, then the fields' types
 *   plugin.c      the same for machines of agents in C, and the routes of their mail
 *   population.c  counts, topologies and the files behind them
 *   network.c     the fields of links, and the links of turn 0
 *   behavior.c    states, events and dwells
 *   route.c       handlers, once for each machine that can send to them
 *   observe.c     what is measured, and the columns that it makes
 *   plan.c        partitions and cycles
 *
 * The first error ends the compilation, so no pass tidies up after one. */
#ifndef ORRERY_COMPILE_CHECKER_H
#define ORRERY_COMPILE_CHECKER_H

#include "base/phrase.h"
#include "compile/compile.h"
#include "compile/keywords.h"
#include "compile/literal_types.h"
#include "compile/plan.h"
#include "compile/symbols.h"
#include "lower/tree.h"
#include "syntax/parser.h"

enum {
    NAME_MAX_BYTES = 200,
    LOCALS_MAX = 1000, /* in scope at once */
    PAYLOAD_MAX = 255,
    /* These two count code each time that it is checked: once for each alias of it, and a handler
     * once for each machine that sends to it. */
    TREE_MAX_NODES = 2000000,
    CODE_MAX_BYTES = 16 << 20
};

_Static_assert((int)SCALAR_INT == TYPE_INT && (int)SCALAR_FLOAT == TYPE_FLOAT &&
                   (int)SCALAR_BOOL == TYPE_BOOL,
               "the checker casts between the kinds of scalars and of types");

#define NO_INDEX UINT32_MAX

#define INT_TYPE ((Type){TYPE_INT, {0}})
#define FLOAT_TYPE ((Type){TYPE_FLOAT, {0}})
#define BOOL_TYPE ((Type){TYPE_BOOL, {0}})
#define ENTITY_TYPE(machine) ((Type){TYPE_ENTITY, {machine}})
#define STATE_TYPE(machine) ((Type){TYPE_STATE, {machine}})

/* Where in the scenario the code being checked is written, which decides what it may read. */
typedef enum ScopeKind {
    SCOPE_SETTING,       /* It may read params alone. */
    SCOPE_OBSERVER,      /* It may read the whole world, but has no `self` and cannot draw. */
    SCOPE_INITIAL_VALUE, /* It may read the entity's earlier fields. */
    SCOPE_INITIAL_STATE, /* It may read the world, which at turn 0 is only partly created. */
    SCOPE_ENTITY
} ScopeKind;

/* The group for which a measure with a `by` is being checked. */
typedef struct GroupInScope {
    uint32_t grouping, number;
    bool is_read; /* the code has read something that differs from group to group */
} GroupInScope;

typedef struct Scope {
    ScopeKind kind;
    uint32_t machine; /* the entity's; an observer's is the first that it names, or NO_INDEX */
    uint32_t field;   /* the field whose initial value is being checked; NO_INDEX for a link's */
    const struct Inbox *inbox; /* in a handler; otherwise NULL */
    uint32_t sender;           /* NO_INDEX in a handler that nothing sends to */
    bool needs_sender;         /* checking stopped at `sender` in such a handler */
    uint32_t loop_depth;
    struct Expansion *expansion; /* the call whose function this code is in, or NULL */
    uint32_t first_local;        /* a function cannot see its caller's locals, which lie below */
    bool in_expression;          /* the code is in a function that an expression calls */
    bool in_report;              /* the code is an item of `print` or `assert` */
    uint32_t nesting;            /* of expressions, through all calls */
    Position turn_read;          /* its latest use of `turn`; with no source if there is none */
    GroupInScope *group;         /* or NULL */
    bool is_result;              /* it may read other measures */
    uint32_t results_above;      /* if so, how many of the scenario's own results come before it */
} Scope;

typedef struct Local {
    const char *name; /* "" for a hidden one */
    Position at;
    Type type;
    const Expr *initial;
    bool is_collection;       /* if so, `type` is that of its members */
    const struct Term *alias; /* the argument that a function's parameter stands for, or NULL */
    /* A local declared as `none` has no machine until later code shows one. These are the nodes
     * that wait for it, or NULL once it is known. */
    struct UnresolvedUse *unresolved_uses;
} Local;

typedef struct FunctionDecl {
    const Syntax *signature; /* a call whose arguments are the parameters' names */
    const YamlNode *body;
} FunctionDecl;

typedef struct MessageDecl {
    const char *name;
    const YamlNode *declared; /* its payload; NULL if it stands for an update_reference */
    const Type *payload;
    uint32_t payload_count;
    const Selection *update; /* the handler of an update_reference */
} MessageDecl;

typedef struct InboxGroup {
    uint32_t state;
    const YamlNode *node;
    struct InboxGroup *next;
} InboxGroup;

/* One machine's handler groups for one message. */
typedef struct Inbox {
    uint32_t machine, message;
    Position at;
    InboxGroup *first, *last; /* the groups that states declare, by state */
    uint32_t group_count;
    const YamlNode *fallback;
    bool reached;
} Inbox;

typedef struct TallyDecl {
    const char *name;
    Position at;
    uint32_t machine;     /* the first to record in it */
    uint32_t first_group; /* the first of the tallies for its groups, or 0 if it has none */
    const GroupKey *key;  /* if it is one of those; otherwise NULL */
} TallyDecl;

/* A name by which a result reads series or other results: one for each group, `stride` apart. */
typedef struct MeasureDecl {
    const char *name;
    bool is_series;
    Grouping groups;
    uint32_t first, stride;
} MeasureDecl;

typedef struct Warning {
    Position at;
    const char *format, *text;
} Warning;

typedef struct Checker {
    Model *model;
    Error *error;
    struct Inputs *inputs;
    const Model *condition_of; /* the scenario, if this is a job's `where`; otherwise NULL */
    Arena scratch;             /* the document and the tree: all that the model does not keep */
    SymbolTable symbols;
    Tree tree;
    size_t node_count, code_bytes;
    TypeFixes *type_fixes; /* NULL where the code is checked only once */

    /* The tables of the model and the tree, while they may still be written. */
    Param *params;
    Expr *param_code; /* by param: its literal or its formula */
    Machine *machines;
    Population *populations;
    struct EntityNames *entity_names; /* by machine, from read_machine_files on */
    MachineCode *machine_code;
    const YamlEntry *machine_nodes;
    const struct AgentSupply *supplies;
    struct AgentKind *agents; /* this and the next are by machine; NULL with no plug-in */
    const YamlNode **peer_nodes;
    struct Network *networks;
    const YamlEntry *network_nodes;
    ARRAY(State) states;
    ARRAY(const YamlNode *) state_nodes;
    ARRAY(Field) fields;
    const Expr **initials; /* by field */
    ARRAY(Event) events;
    ARRAY(Route) routes;
    ARRAY(RouteCode) route_code;
    ARRAY(Setting) settings;
    ARRAY(const Expr *) setting_code;
    ARRAY(FunctionDecl) functions;
    ARRAY(MessageDecl) messages;
    ARRAY(Inbox) inboxes;
    ARRAY(TallyDecl) tallies;
    Result *results;
    Position *result_positions;
    Series *series;
    Invariant *invariants;
    ARRAY(Grouping) groupings;
    ARRAY(MeasureDecl) measures;
    ARRAY(Warning) warnings;
    struct ResourceTables *resources;
    Coupling coupling;

    Scope scope;
    Local *locals; /* a stack of LOCALS_MAX; a local's number is its place in it */
    uint32_t local_count;
} Checker;

/* Each of these macros evaluates to a status. MODEL_NEW is for what outlives the compilation, and
 * TREE_NEW for what does not. */
#define ALLOCATE(c, arena, pointer, count)                                                         \
    (((pointer) = arena_alloc(arena, count, sizeof(__typeof__(*(pointer)))))                       \
         ? ORR_OK                                                                                  \
         : error_no_memory((c)->error))
#define MODEL_NEW(c, pointer, count) ALLOCATE(c, &(c)->model->arena, pointer, count)
#define TREE_NEW(c, pointer, count) ALLOCATE(c, &(c)->scratch, pointer, count)
#define APPEND(c, array, ...)                                                                      \
    (array_push(array, __VA_ARGS__) ? ORR_OK : error_no_memory((c)->error))
#define refuse(c, at, ...) error_at((c)->error, at, __VA_ARGS__)

/* checker.c */

/* Names a type for a message, as "an int" or "an entity of Cell". */
Phrase type_phrase(const Checker *c, Type type);
const char *symbol_kind_phrase(SymbolKind kind);
/* Gives a warning once, however often the code at its position is checked. */
orr_status checker_warn(Checker *c, Position at, const char *format, ...) PRINTF_LIKE(3, 4);
/* Copies text into the model. */
orr_status checker_copy_text(Checker *c, const char *text, const char **kept);
/* Fails if there are already as many `things` as a schema can number. */
orr_status checker_expect_room(Checker *c, size_t count, const char *things, Position at);
/* These count against TREE_MAX_NODES and CODE_MAX_BYTES. */
orr_status checker_count_node(Checker *c, Position at);
orr_status checker_count_text(Checker *c, const YamlNode *code);
/* Reads a name that appears only in messages and output files, so that it may be any text. It is
 * copied into the model. */
orr_status read_label(Checker *c, const YamlNode *node, const char *what, const char **label);
/* Reads a name that expressions can use, so that it must be an identifier. It is copied into the
 * model. */
orr_status read_name(Checker *c, const YamlNode *node, const char *what, const char **name);
/* Refuses a name that already means something to `machine`, which may be NO_INDEX. */
orr_status checker_expect_unused(Checker *c, uint32_t machine, Symbol symbol);
/* Adds a global or a member to the symbol table, unless its name is taken. */
orr_status checker_declare(Checker *c, Symbol symbol);
orr_status read_machine(Checker *c, const YamlNode *node, uint32_t *machine);
/* Reads a type: int, float, bool or the name of a machine. */
orr_status read_type(Checker *c, const YamlNode *node, Type *type);

/* The passes. */

orr_status check_top_level(Checker *c, const YamlNode *root, const CompileOptions *options);
/* Leaves `id` alone if `node` is NULL. `name` must be a literal. */
orr_status read_setting(Checker *c, const YamlNode *node, const char *name, Type type,
                        SettingId *id);
orr_status add_setting(Checker *c, const Expr *value, Setting setting, SettingId *id);
orr_status declare_machines(Checker *c, const YamlNode *machines);
/* Declares a state that the scenario does not name, such as `Active`. If the name is taken, the
 * scenario's own meaning wins. */
orr_status declare_implied_state(Checker *c, uint32_t machine, const char *name,
                                 const YamlNode *node);
orr_status check_fields(Checker *c, uint32_t machine);
/* Reads only the kind of topology, which decides whether the machine has the names `neighbors`, `x`
 * and `y`. `node` may be NULL. */
orr_status read_topology_kind(Checker *c, const YamlNode *node, Topology *topology);
/* Reads the settings of a generator, or an edge file. The kind must be set. */
orr_status read_topology(Checker *c, const YamlEntry *entry, Topology *topology);
orr_status check_population(Checker *c, uint32_t machine);
/* Reads populations and topologies, once every machine's fields have their types. `networks` may
 * be NULL: only their nodes are read here. */
orr_status read_machine_files(Checker *c, const YamlNode *networks);
orr_status declare_messages(Checker *c, const YamlNode *messages);
bool is_forever(const YamlNode *node);
orr_status check_behavior(Checker *c);
/* Checks the `events` or `handlers` in `holder`, with its `decision`. `state` is NO_INDEX for
 * handlers. */
orr_status check_selection(Checker *c, const YamlNode *holder, uint32_t state,
                           Selection *selection);
orr_status declare_inboxes(Checker *c, uint32_t machine);
orr_status read_message(Checker *c, const YamlNode *node, uint32_t *message);
/* Finds the route of a message from the machine in scope to `recipient`, and adds it if it is
 * new. */
orr_status route_find(Checker *c, uint32_t message, uint32_t recipient, Position at,
                      uint32_t *route);
orr_status check_routes(Checker *c);
orr_status check_observers(Checker *c, const YamlNode *root);

#endif
