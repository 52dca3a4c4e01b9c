#include "cli/phold.h"

#include <math.h>

enum { LONGEST_DELAY = 8 };

typedef struct Process {
    int64_t events, fullest_inbox;
} Process;

typedef struct PholdMessage {
    int64_t hops;
} PholdMessage;

static int64_t pick_another(orr_context *context, int64_t id)
{
    int64_t others = orr_agent_count(context) - 1;
    if (others == 0)
        return id;
    int64_t picked = orr_uniform_int(context, 0, others - 1);
    return picked + (picked >= id);
}

static void send_on(orr_context *context, const Phold *phold, int64_t id, PholdMessage job)
{
    job.hops++;
    for (int64_t left = orr_uniform_int(context, 1, phold->fanout); left > 0; left--) {
        int64_t to = pick_another(context, id);
        orr_send(context, to, &job, orr_uniform_int(context, 1, LONGEST_DELAY));
    }
}

static orr_next step(orr_context *context, void *state, int64_t id)
{
    const Phold *phold = orr_params(context);
    Process *process = state;
    int64_t waiting = (int64_t)orr_inbox_count(context);
    process->events += 1 + waiting;
    PholdMessage job = {0};
    if (waiting == 0) {
        if (orr_chance(context, phold->stim))
            orr_send(context, id, &job, 1);
        return orr_sleep(1);
    }
    if (waiting > process->fullest_inbox)
        process->fullest_inbox = waiting;
    while (orr_receive(context, &job))
        if (orr_chance(context, phold->remote))
            send_on(context, phold, id, job);
    return orr_sleep(1);
}

static orr_status build(const Phold *phold, const orr_agent_type *type, uint64_t seed,
                        orr_sim **sim, orr_error *error)
{
    orr_builder *builder;
    orr_status status = orr_builder_new(phold->terminal_time, seed, &builder, error);
    if (status != ORR_OK)
        return status;
    orr_builder_set_batching(builder, !phold->no_batching);
    orr_builder_set_keyed_order(builder, phold->threads > 0);
    status = orr_builder_add_type(builder, type, phold, error);
    if (status == ORR_OK)
        status = orr_builder_add_agents(builder, type, (size_t)phold->agents, NULL, error);
    if (status == ORR_OK)
        status = orr_builder_build(builder, &(orr_options){.metrics = phold->metrics}, sim, error);
    orr_builder_free(builder);
    return status;
}

static orr_status collect_statistics(const Phold *phold, const orr_sim *sim, PholdRun *run,
                                     orr_error *error)
{
    *run = (PholdRun){.counters = orr_sim_counters(sim),
                      .time_warp = orr_sim_time_warp(sim),
                      .fewest_events = INT64_MAX};
    run->events = run->counters.steps + run->counters.messages_delivered;
    double mean = (double)run->events / (double)phold->agents, squares = 0;
    for (int64_t id = 0; id < phold->agents; id++) {
        orr_entity entity;
        orr_status status = orr_sim_entity(sim, "Process", id, &entity, error);
        if (status != ORR_OK)
            return status;
        const Process *process = entity.agent;
        if (process->events < run->fewest_events)
            run->fewest_events = process->events;
        if (process->events > run->most_events)
            run->most_events = process->events;
        if (process->fullest_inbox > run->fullest_inbox)
            run->fullest_inbox = process->fullest_inbox;
        squares += ((double)process->events - mean) * ((double)process->events - mean);
    }
    run->events_sd = sqrt(squares / (double)phold->agents);
    return phold->metrics ? orr_sim_wheel(sim, run->wheel, error) : ORR_OK;
}

orr_status phold_run(const Phold *phold, uint64_t seed, PholdRun *run, orr_error *error)
{
    static const orr_field FIELDS[] = {{"events", ORR_INT64, offsetof(Process, events)}};
    const orr_agent_type type = {.version = ORR_AGENT_VERSION,
                                 .name = "Process",
                                 .state_size = sizeof(Process),
                                 .fields = FIELDS,
                                 .field_count = 1,
                                 .message_size = sizeof(PholdMessage),
                                 .mailbox_capacity = (size_t)phold->capacity,
                                 .step = step,
                                 .params_size = sizeof *phold,
                                 .safe_on_threads = true};
    orr_sim *sim = NULL;
    orr_status status = build(phold, &type, seed, &sim, error);
    if (status == ORR_OK && phold->threads > 0)
        status = orr_sim_set_threads(sim, phold->threads, ORR_PARALLEL_WARP, error);
    if (status == ORR_OK)
        status = orr_sim_run(sim, error);
    if (status == ORR_OK)
        status = collect_statistics(phold, sim, run, error);
    orr_sim_free(sim);
    return status;
}
