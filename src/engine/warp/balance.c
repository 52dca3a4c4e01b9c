#include "engine/warp/balance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The borders go back if an event costs this many times what it did. Less may be chance. */
#define MOST_COST_FACTOR 1.25
#define PATIENCE_FACTOR 4
/* No border helps a lane whose load is one entity's. So beyond a few moves in a row, each must be
 * made up for by this many times its worth in events. */
#define EVENTS_A_SPENT_EVENT 32
#define MOVES_IN_A_ROW 4

static void forget_loads(Balance *balance)
{
    memset(balance->loads, 0, balance->lanes * sizeof *balance->loads);
    balance->events = balance->overhead = 0;
}

static void make_even(Balance *balance)
{
    for (uint32_t i = 0; i <= balance->lanes; i++)
        balance->borders[i] = (double)i / balance->lanes;
    balance->is_even = true;
}

bool balance_init(Balance *balance, uint32_t lanes)
{
    *balance = (Balance){.lanes = lanes,
                         .borders = calloc(lanes + 1, sizeof(double)),
                         .next_borders = calloc(lanes + 1, sizeof(double)),
                         .loads = calloc(lanes, sizeof(double)),
                         .patience = 1};
    if (!balance->borders || !balance->next_borders || !balance->loads)
        return false;
    make_even(balance);
    return true;
}

void balance_free(Balance *balance)
{
    free(balance->borders);
    free(balance->next_borders);
    free(balance->loads);
    *balance = (Balance){0};
}

void balance_count_round(Balance *balance, int64_t events, int64_t overhead)
{
    balance->events += events;
    balance->overhead += overhead;
    balance->spent =
        fmax(balance->spent - (double)events / balance->lanes / EVENTS_A_SPENT_EVENT, 0);
}

/* With its share of the overhead, but with no waiting. */
static double cost_of_event(const Balance *balance)
{
    return 1 + (double)balance->overhead / (double)balance->events;
}

static double mean_load(const Balance *balance)
{
    double total = 0;
    for (uint32_t i = 0; i < balance->lanes; i++)
        total += balance->loads[i];
    return total / balance->lanes;
}

/* The greatest load over the mean. */
static double imbalance(const Balance *balance)
{
    double mean = mean_load(balance), most = 0;
    for (uint32_t i = 0; i < balance->lanes; i++)
        most = fmax(most, balance->loads[i]);
    return mean > 0 ? most / mean : 1;
}

/* Gives each lane the mean load, supposing that a load is spread evenly over its stretch. Where it
 * is not, the next move comes closer. */
static void equalise_loads(Balance *balance)
{
    const double *borders = balance->borders, *loads = balance->loads;
    double mean = mean_load(balance), before = 0;
    for (uint32_t i = 1, from = 0; i < balance->lanes; i++) {
        while (before + loads[from] < i * mean)
            before += loads[from++];
        double share = fmin((i * mean - before) / loads[from], 1);
        balance->next_borders[i] = borders[from] + share * (borders[from + 1] - borders[from]);
    }
    memcpy(balance->borders + 1, balance->next_borders + 1, (balance->lanes - 1) * sizeof(double));
    balance->is_even = false;
}

BorderMove balance_revise(Balance *balance, double worth_a_move)
{
    double events_a_lane = (double)balance->events / balance->lanes;
    if (events_a_lane <= worth_a_move)
        return BORDERS_STAY;
    if (!balance->is_even && cost_of_event(balance) > MOST_COST_FACTOR * balance->even_cost) {
        balance->patience *= PATIENCE_FACTOR;
        make_even(balance);
        forget_loads(balance);
        return BORDERS_GO_BACK;
    }
    if ((imbalance(balance) - 1) * events_a_lane <= balance->patience * worth_a_move ||
        balance->spent > (MOVES_IN_A_ROW - 1) * worth_a_move)
        return BORDERS_STAY;
    balance->spent += worth_a_move;
    if (balance->is_even)
        balance->even_cost = imbalance(balance) * cost_of_event(balance);
    equalise_loads(balance);
    forget_loads(balance);
    return BORDERS_MOVE;
}
