/* Where the borders between the lanes' stretches should lie. The lanes wait for the slowest, so one
 * that has the busier entities, or the slower core, should have fewer. */
#ifndef ORRERY_ENGINE_WARP_BALANCE_H
#define ORRERY_ENGINE_WARP_BALANCE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct Balance {
    uint32_t lanes;
    double *borders; /* where each lane's stretch starts, as a share of the rows; and then 1 */
    double *next_borders;
    bool is_even;

    /* Since the borders last moved. */
    double *loads;            /* by lane, in any one unit; the caller adds to them */
    int64_t events, overhead; /* as in balance_count_round */

    double even_cost; /* of an event, with the waiting, when the stretches were last equal */
    double spent;     /* on moves, in events, and not yet made up for */
    double patience;  /* It grows with each move that had to be taken back. */
} Balance;

typedef enum BorderMove { BORDERS_STAY, BORDERS_MOVE, BORDERS_GO_BACK } BorderMove;

/* Starts with equal stretches. False when memory runs out, and it must be freed even so. */
bool balance_init(Balance *balance, uint32_t lanes);
void balance_free(Balance *balance);

/* `overhead` is what the lanes have spent on meeting and undoing, in events. */
void balance_count_round(Balance *balance, int64_t events, int64_t overhead);
/* Moves the borders once waiting has cost a lane as much as so many events. A move may part
 * entities that work closely together, so they go back if events then cost clearly more. */
BorderMove balance_revise(Balance *balance, double worth_a_move);

#endif
