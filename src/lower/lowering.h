/* The state and the functions that the files of the lowering share. It walks the tree once and
 * emits code as it goes, with temporaries allocated as a stack. */
#ifndef ORRERY_LOWER_LOWERING_H
#define ORRERY_LOWER_LOWERING_H

#include "lower/emit.h"
#include "lower/tree.h"

#define NO_REG UINT32_MAX
#define NO_STATE UINT32_MAX

/* What the block of actions being lowered needs to know of the code around it. */
typedef struct BlockContext {
    Label on_return, on_break, on_continue;
    Reg wake;       /* holds what set_next_wake asks for, or 0; NO_REG if nothing reads it */
    Reg stash_mark; /* of the outermost loop that `return` must release, or NO_REG */
    Reg routine_stash_mark; /* the same for `drop`, which also leaves the callers' loops */
    bool may_batch;
} BlockContext;

/* What its machine's step does to a field. */
typedef struct Staging {
    bool is_written, must_wait;
    Reg next; /* holds its value for the next turn */
} Staging;

/* An aggregate of a measure, whose terms lanes may work out. */
typedef struct Pass {
    const Expr *aggregate;
} Pass;

typedef struct Lowering {
    Emitter emitter;
    const Model *model;
    const Tree *tree;
    Machine *machines;
    Program *program;
    Arena *arena; /* the model's */
    ARRAY(const char *) texts;
    Reg *locals;              /* the register of each, or its buffer if it holds a collection */
    bool *has_few_values;     /* by local, as it was declared */
    uint8_t *writes_per_turn; /* by field: 0, 1, or 2 for perhaps more */
    Staging *staging;         /* by field */
    bool *is_spawned;         /* by machine */
    Label *arm_labels;        /* by state; one below `first_label` is of an earlier routine */
    Label first_label, any_arm_label;
    ARRAY(uint32_t) arms_wanted; /* states */
    ARRAY(uint32_t) staged;      /* fields */
    ARRAY(Pass) passes;
    uint32_t machine;
    bool may_be_frozen; /* while the routine being lowered runs, so that its writes may wait */
    bool is_staging;    /* the routine is a step that may stage its writes */
    Reg next_state;     /* in such a step, holds the state for the next turn, or is NO_REG */
    BlockContext block;
    bool may_fork; /* the routine is of measures that are taken as the run goes */
    bool has_read_turn, has_sync_machine;
} Lowering;

/* expr.c. A value's register may be a local or a constant; it lasts until `top` is lowered. */
Reg lower_value(Lowering *lowering, const Expr *expr);
void lower_into(Lowering *lowering, const Expr *expr, Reg to);
/* Jumps if the condition's value is `when`. */
void lower_branch(Lowering *lowering, const Expr *condition, bool when, Label target);
/* Call this after loading a value. If the value may be a dropped entity, it emits the check that
 * turns that into none. */
Reg lower_live(Lowering *lowering, Reg mark, Type type, Reg loaded);
/* Loads a field of `self`, as it is stored, into a new temporary. */
Reg lower_own_field(Lowering *lowering, uint32_t field);
/* Emits left < right, and returns its register. */
Reg lower_less(Lowering *lowering, Reg mark, TypeKind kind, Reg left, Reg right);

/* loop.c */
typedef struct Loop {
    Reg member;
    PendingInstruction next;
    Label again, done;
    Reg stash_mark; /* or NO_REG */
} Loop;

/* Evaluates a collection's operands, and returns them as b, c and k of an instruction with no
 * opcode yet. */
PendingInstruction lower_collection(Lowering *lowering, const Collection *collection);
/* Emits a loop up to its body. With `copied`, it goes over a copy of the members, so that the body
 * may change the collection. */
Loop lower_loop_open(Lowering *lowering, const Collection *collection, bool copied);
/* As lower_loop_open, in place, for a `source` that lower_collection has already given. */
Loop lower_loop_over(Lowering *lowering, const Collection *collection, PendingInstruction source);
/* Over all that is on the stash, which it then empties. */
Loop lower_loop_over_stash(Lowering *lowering);
void lower_loop_close(Lowering *lowering, const Loop *loop);

/* aggregate.c */
Reg lower_aggregate(Lowering *lowering, const Expr *expr);
/* The same aggregate, where the terms of the members that pass its filter are on the stash. */
Reg lower_fold_of_stash(Lowering *lowering, const Expr *expr);

/* pass.c */
bool is_forkable(const Lowering *lowering, const Expr *aggregate);
Reg lower_forked_aggregate(Lowering *lowering, const Expr *aggregate);
/* Emits a routine for each pass, after all measures. */
void lower_passes(Lowering *lowering);

/* action.c. The block's locals stay allocated. */
void lower_actions(Lowering *lowering, const Action *actions);
/* Emits the actions of a call, which may be NULL, and marks what follows as lying within it. Gives
 * the emitter's `called_at` as it was, to be put back after the call's value. */
Position lower_enter_call(Lowering *lowering, const Call *call);
/* Emits a write. Under sync, a DEFER before it postpones it to the commit, or discards it if the
 * register `wanted` is false. */
void lower_write(Lowering *lowering, PendingInstruction write, Reg wanted);

/* memo.c */
bool is_costly(Opcode op);
bool takes_few_values(const Lowering *lowering, const Expr *expr);
/* Gives the instruction for `call` as it is, or in a form that remembers its results. */
PendingInstruction memoize(Lowering *lowering, const Expr *call, PendingInstruction instruction);
/* The same for a call such as `exp(n / t)` or `exp(beta * n)`, where n is an int. */
bool is_costly_of_scaled_int(const Lowering *lowering, const Expr *call, Opcode op);
Reg lower_costly_of_scaled_int(Lowering *lowering, const Expr *call, Opcode op);

/* staging.c. `start` and `end` go around a step. None does anything if it cannot stage. */
void lower_staging_start(Lowering *lowering);
/* If the action is a staged write of `value`, emits the STAGE that jumps to `past`. */
void lower_stage(Lowering *lowering, const Action *action, Reg value, Label past);
/* At the start of a state's events, and before a change of state, which is followed by `past`. */
void lower_stage_present_state(Lowering *lowering, uint32_t state);
void lower_stage_state(Lowering *lowering, Reg state, Label past);
void lower_staging_end(Lowering *lowering);
/* It is known only once all code has been lowered. */
bool stages_state(const Lowering *lowering, uint32_t machine);

/* analysis.c */
#define ACTION_BIT(kind) (UINT64_C(1) << (kind))
_Static_assert(ACTION_KIND_COUNT <= 64, "a set of kinds must fit 64 bits");

/* Returns how often the block may run actions of these kinds: 0, 1, or 2 for perhaps more. */
unsigned count_actions(const Action *actions, uint64_t kinds);
/* Finds which machines are dropped and spawned, and how often each field is written. */
void analyze_model(Lowering *lowering);

/* routine.c. Each gives the routine's number, or 0 if there is nothing to do. */
uint32_t lower_init(Lowering *lowering, uint32_t machine);
uint32_t lower_on_create(Lowering *lowering, uint32_t machine);
uint32_t lower_arm(Lowering *lowering, uint32_t machine);
uint32_t lower_step(Lowering *lowering, uint32_t machine);
uint32_t lower_delivery(Lowering *lowering, uint32_t route);
/* For an entity that has just got all that `state` holds: its `on_hold`, and then its dwell. */
uint32_t lower_on_hold(Lowering *lowering, uint32_t state);
/* A routine that only takes an entity from `state` to the state that `to` gives. */
uint32_t lower_transition(Lowering *lowering, uint32_t state, const Expr *to);
/* Emits an event of `state`, or a handler if that is NO_STATE. It ends with a jump. */
void lower_choice(Lowering *lowering, const Choice *choice, uint32_t state);

/* selection.c. Control falls out of the end if nothing is selected. */
void lower_selection(Lowering *lowering, const Selection *selection, uint32_t state);

/* resource.c. The first four emit nothing where the machine being lowered has no need of them. A
 * state that is not known is NO_STATE. */
void lower_entry(Lowering *lowering, uint32_t from, uint32_t to);
void lower_time_out(Lowering *lowering, uint32_t state);
void lower_end_if_waiting(Lowering *lowering);
void lower_recheck_capacities(Lowering *lowering);
Reg lower_resource_value(Lowering *lowering, const Expr *expr);
void lower_resources(Lowering *lowering);

/* indexed.c. A `source` is what lower_collection gave. */
bool is_indexed(CollectionKind kind);
Reg lower_length(Lowering *lowering, const Collection *collection, PendingInstruction source);
Reg lower_member_at(Lowering *lowering, Reg mark, const Collection *collection,
                    PendingInstruction source, Reg position);
Reg lower_at(Lowering *lowering, const Expr *expr);
/* `count`, `first`, `last` or `pick` of a bare collection. */
Reg lower_indexed_aggregate(Lowering *lowering, const Expr *expr);

/* computed.c */
uint32_t lower_new_buffer(Lowering *lowering);
/* Puts the collection's present members in a new buffer, and gives that buffer's number. */
uint32_t lower_copy(Lowering *lowering, const Collection *collection);
bool needs_buffer(Aggregate kind);
Reg lower_buffered_aggregate(Lowering *lowering, const Expr *expr);

/* text.c */
void lower_report(Lowering *lowering, const Action *action);

/* network.c */
/* EXPR_FIND_LINK, EXPR_LINK_OTHER or EXPR_LINK_FIELD. */
Reg lower_link_read(Lowering *lowering, const Expr *expr);
/* ACTION_LINK or ACTION_UNLINK. */
void lower_link_edit(Lowering *lowering, const Action *action);
/* Sets the program's `link_values`. */
void lower_initial_link_values(Lowering *lowering);

/* space.c */
/* Returns the buffer that it fills. */
uint32_t lower_near(Lowering *lowering, const Collection *near);
Reg lower_nearest(Lowering *lowering, const Expr *expr);
/* Spares such loops their tests for none. Call it once all code is emitted. */
void mark_loops_over_near(Lowering *lowering);

/* distance.c. The second is for a test that the first accepts. */
bool compares_distance(const Expr *expr);
Reg lower_distance_test(Lowering *lowering, const Expr *test);

/* packing.c. Call it once all code is emitted. */
void pack_searched_fields(Lowering *lowering, Model *model);

/* outputs.c */
/* Gives the routine's number, or 0 if there are no settings. */
uint32_t lower_settings(Lowering *lowering);
void lower_observers(Lowering *lowering, PartitionProgram *partitions);

#endif
