/* Two agents bat a ball to and fro, through the builder. This is both C and C++:
 *
 *     cc ping_pong.c $(pkg-config --cflags --libs orrery) -o ping_pong && ./ping_pong
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <orrery/orrery.h>

enum { TERMINAL_TIME = 1000, SEED = 1, RALLY = 10, FLIGHT = 3 };

typedef struct Player {
    int64_t hits;
} Player;

typedef struct Ball {
    int64_t hits;
} Ball;

static orr_next serve(orr_context *context, void *state, int64_t id)
{
    (void)state;
    Ball ball = {0};
    if (id == 0)
        orr_send(context, 1, &ball, FLIGHT);
    return orr_wait();
}

static orr_next play(orr_context *context, void *state, int64_t id)
{
    Player *player = (Player *)state;
    Ball ball;
    while (orr_receive(context, &ball)) {
        player->hits++;
        if (++ball.hits == RALLY)
            return orr_done();
        orr_send(context, 1 - id, &ball, FLIGHT);
    }
    return orr_wait();
}

static const orr_field PLAYER_FIELDS[] = {{"hits", ORR_INT64, offsetof(Player, hits)}};

static const orr_agent_type PLAYER = {
    .version = ORR_AGENT_VERSION,
    .name = "Player",
    .state_size = sizeof(Player),
    .fields = PLAYER_FIELDS,
    .field_count = 1,
    .message_size = sizeof(Ball),
    .mailbox_capacity = 1,
    .step = play,
    .init = serve,
};

static void print_change(void *log_context, const orr_row *row)
{
    (void)log_context;
    if (strcmp(row->kind, "field") == 0)
        printf("turn %" PRId64 ": %s %" PRId64 " has %" PRId64 " %s\n", row->turn, row->machine,
               row->entity, row->value, row->name);
}

static orr_status build(orr_sim **sim, orr_error *error)
{
    const orr_options options = {.log = print_change};
    orr_builder *builder;
    orr_status status = orr_builder_new(TERMINAL_TIME, SEED, &builder, error);
    if (status == ORR_OK)
        status = orr_builder_add_type(builder, &PLAYER, NULL, error);
    if (status == ORR_OK)
        status = orr_builder_add_agents(builder, &PLAYER, 2, NULL, error);
    if (status == ORR_OK)
        status = orr_builder_build(builder, &options, sim, error);
    orr_builder_free(builder);
    return status;
}

int main(void)
{
    orr_sim *sim = NULL;
    orr_error error;
    orr_status status = build(&sim, &error);
    if (status == ORR_OK)
        status = orr_sim_run(sim, &error);
    if (status == ORR_OK)
        printf("%" PRId64 " messages by turn %" PRId64 "\n",
               orr_sim_counters(sim).messages_delivered, orr_sim_time(sim));
    else
        fprintf(stderr, "%s\n", error.text);
    orr_sim_free(sim);
    return status != ORR_OK;
}
