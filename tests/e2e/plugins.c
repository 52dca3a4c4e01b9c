/* Agent types for test_plugins.py. */
#include <stdio.h>
#include <stdlib.h>

#include "orrery/agent.h"

/* So that a test can tell whether a command has loaded this library. */
__attribute__((constructor)) static void announce(void)
{
    fputs("plugins.c is loaded\n", stderr);
}

typedef struct Trader {
    int64_t wealth;
    double mood;
    bool busy;
    uint32_t digest; /* not declared, but it decides all else */
} Trader;

typedef struct Coin {
    int32_t worth[3];
} Coin;

typedef struct Params {
    double haste;
    int64_t doom;
} Params;

/* It reads one message a step, so there is unread mail at any checkpoint, and some is dropped. */
static orr_next trade(orr_context *context, void *state, int64_t id)
{
    const Params *params = orr_params(context);
    Trader *trader = state;
    Coin coin;
    if (orr_now(context) == params->doom)
        orr_fail(context, "=doomed, \"as foretold\"");
    if (orr_receive(context, &coin))
        trader->digest = 31 * trader->digest + (uint32_t)coin.worth[2];
    trader->wealth += trader->digest % 5;
    trader->mood = orr_normal(context, 0, 1);
    trader->busy = orr_inbox_count(context) > 0;
    coin = (Coin){{0, 0, (int32_t)orr_uniform_int(context, 1, 99)}};
    int64_t to = orr_uniform_int(context, 0, orr_agent_count(context) - 1);
    for (int i = 0; i < 2; i++)
        if (orr_chance(context, 0.5))
            orr_send(context, to, &coin, orr_uniform_int(context, 0, 2));
    orr_send_to_peer(context, 0, 0, &coin, 300);
    if (id == 0 && orr_now(context) > 50)
        return orr_done();
    return orr_sleep(orr_geometric(context, params->haste));
}

static orr_next bank(orr_context *context, void *state, int64_t id)
{
    (void)id;
    for (Coin coin; orr_receive(context, &coin);)
        ((Trader *)state)->wealth += coin.worth[2];
    return orr_wait();
}

static orr_next add_up_neighbors(orr_context *context, void *state, int64_t id)
{
    (void)id;
    for (int64_t i = 0; i < orr_neighbor_count(context); i++)
        ((Trader *)state)->wealth += (i + 1) * orr_neighbor(context, i);
    return orr_done();
}

static orr_next tick(orr_context *context, void *state, int64_t id)
{
    (void)id;
    ((Trader *)state)->wealth = orr_now(context);
    return orr_sleep(3);
}

static const orr_field FIELDS[] = {{"wealth", ORR_INT64, offsetof(Trader, wealth)},
                                   {"mood", ORR_DOUBLE, offsetof(Trader, mood)},
                                   {"busy", ORR_BOOL, offsetof(Trader, busy)}};
static const orr_field PARAMS[] = {{"haste", ORR_DOUBLE, offsetof(Params, haste)},
                                   {"doom", ORR_INT64, offsetof(Params, doom)}};
static const char *const PEERS[] = {"Bank"};

#define TYPE(...)                                                                                  \
    {                                                                                              \
        ORR_AGENT_VERSION, .state_size = sizeof(Trader), .fields = FIELDS, .field_count = 3,       \
                           .message_size = sizeof(Coin), __VA_ARGS__                               \
    }

static const orr_agent_type TYPES[] = {
    TYPE(.name = "Trader", .step = trade, .mailbox_capacity = 3, .params_size = sizeof(Params),
         .params = PARAMS, .param_count = 2, .peers = PEERS, .peer_count = 1),
    TYPE(.name = "Bank", .step = bank, .mailbox_capacity = 100),
    TYPE(.name = "Surveyor", .step = add_up_neighbors, .mailbox_capacity = 1),
    TYPE(.name = "Ticker", .step = tick, .mailbox_capacity = 1)};

const orr_agent_type *const *orr_plugin_types(void)
{
    static const orr_agent_type *const LIST[] = {TYPES, TYPES + 1, TYPES + 2, TYPES + 3, NULL};
    return LIST;
}
