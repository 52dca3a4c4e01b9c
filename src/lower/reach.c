#include "lower/reach.h"

#include <stdlib.h>

/* The ways in which execution may leave an instruction and stay in its routine. */
enum { EXIT_NEXT = 1, EXIT_JUMP = 2 };

typedef struct Search {
    const Routine *routine;
    bool *is_reached;
    uint32_t *waiting;
    size_t waiting_count;
} Search;

/* For a comparison that follows a load of the turn. Late in a run, the turn is above any literal
 * that it is compared with. */
static unsigned exits_of_late_test(const Program *program, const Instruction *test)
{
    uint32_t turn = test[-1].a;
    bool is_left = test->a == turn;
    if ((!is_left && test->b != turn) || !program->is_literal[is_left ? test->b : test->a])
        return EXIT_NEXT | EXIT_JUMP;
    bool jumps = test->op == OP_IF_UNEQUAL || (test->op != OP_IF_EQUAL && !is_left);
    return jumps ? EXIT_JUMP : EXIT_NEXT;
}

static unsigned exits_of(const Program *program, const Routine *routine, uint32_t site, Reach reach)
{
    const Instruction *at = &program->code[site];
    /* clang-format off */
    switch (at->op) {
    case OP_END: case OP_ARM: case OP_REARM: case OP_DISARM: case OP_COUNT_UNHANDLED: return 0;
    case OP_JUMP: return EXIT_JUMP;
    case OP_IF_EQUAL: case OP_IF_UNEQUAL: case OP_IF_LESS: case OP_IF_AT_MOST:
        if (reach == REACH_LATE && site > routine->start && at[-1].op == OP_TURN)
            return exits_of_late_test(program, at);
        return EXIT_NEXT | EXIT_JUMP;
    default: return OPCODES[at->op].traits & OP_JUMPS ? EXIT_NEXT | EXIT_JUMP : EXIT_NEXT;
    }
    /* clang-format on */
}

static void visit(Search *search, uint32_t site)
{
    if (site >= search->routine->end || search->is_reached[site - search->routine->start])
        return;
    search->is_reached[site - search->routine->start] = true;
    search->waiting[search->waiting_count++] = site;
}

static void search_routine(Search *search, const Program *program, Reach reach)
{
    visit(search, search->routine->start);
    while (search->waiting_count > 0) {
        uint32_t site = search->waiting[--search->waiting_count];
        unsigned exits = exits_of(program, search->routine, site, reach);
        if (exits & EXIT_NEXT)
            visit(search, site + 1);
        if (exits & EXIT_JUMP)
            visit(search, program->code[site].target);
    }
}

bool *find_reached(const Program *program, const Routine *routine, Reach reach)
{
    size_t room = (size_t)routine->end - routine->start + 1;
    Search search = {.routine = routine, .waiting = calloc(room, sizeof(uint32_t))};
    search.is_reached = search.waiting ? calloc(room, sizeof(bool)) : NULL;
    if (search.is_reached)
        search_routine(&search, program, reach);
    free(search.waiting);
    return search.is_reached;
}
