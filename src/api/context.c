/* orr_context: the functions that an agent's step can call. They are all in this one file, so
 * that a program which links any of them has them all for its plug-ins. */
#include <string.h>

#include "engine/agent/table.h"
#include "engine/ops/draw.h"

static const World *world_of(const orr_context *context)
{
    return frame_world(&context->frame);
}

int64_t orr_now(const orr_context *context)
{
    return world_of(context)->turn;
}

const void *orr_params(const orr_context *context)
{
    return context->group->params;
}

int64_t orr_agent_count(const orr_context *context)
{
    return world_of(context)->tables[context->frame.machine].count;
}

static bool find_peer(orr_context *context, size_t peer, uint32_t *route)
{
    const AgentTable *table = context->group;
    *route = table->first_route + 1 + (uint32_t)peer;
    if (LIKELY(peer < table->type.peer_count))
        return true;
    lane_fail(context->frame.lane, "there is no peer %zu: its type lists %zu", peer,
              table->type.peer_count);
    context_locate_failure(context);
    return false;
}

int64_t orr_peer_count(orr_context *context, size_t peer)
{
    const World *world = world_of(context);
    uint32_t route;
    if (!find_peer(context, peer, &route))
        return 0;
    return world->tables[world->layout.schema.routes[route].recipient].count;
}

static Neighbors own_neighbors(const Frame *frame)
{
    bool has_topology = frame->part->runtimes[frame->machine].adjacency.starts != NULL;
    return has_topology ? frame_neighbors(frame, frame->machine, frame->self) : (Neighbors){0};
}

int64_t orr_neighbor_count(const orr_context *context)
{
    Neighbors neighbors = own_neighbors(&context->frame);
    return (int64_t)(neighbors.end - neighbors.first);
}

int64_t orr_neighbor(orr_context *context, int64_t index)
{
    int64_t count = orr_neighbor_count(context);
    if (UNLIKELY(index < 0 || index >= count)) {
        lane_fail(context->frame.lane, "there is no neighbour %" PRId64 ": it has %" PRId64, index,
                  count);
        context_locate_failure(context);
        return 0;
    }
    const Frame *frame = &context->frame;
    Neighbors near = own_neighbors(frame);
    return frame_neighbor(frame, frame->machine, near.origin, near.first + (uint64_t)index);
}

size_t orr_inbox_count(const orr_context *context)
{
    return context->group->mailboxes[context->frame.self].count;
}

/* An inbox that becomes empty restarts at the front of its ring, whose memory has already been
 * touched. */
bool orr_receive(orr_context *context, void *message)
{
    const AgentTable *table = context->group;
    Mailbox *mailbox = &table->mailboxes[context->frame.self];
    if (mailbox->count == 0)
        return false;
    const char *oldest = agent_table_message(table, context->frame.self, 0);
    if (--mailbox->count == 0 || ++mailbox->head == table->type.mailbox_capacity)
        mailbox->head = 0;
    if (message)
        memcpy(message, oldest, table->type.message_size);
    return true;
}

void orr_send(orr_context *context, int64_t to, const void *message, int64_t after)
{
    context_send(context, context->group->first_route, to, message, after);
}

void orr_send_to_peer(orr_context *context, size_t peer, int64_t to, const void *message,
                      int64_t after)
{
    uint32_t route;
    if (find_peer(context, peer, &route))
        context_send(context, route, to, message, after);
}

/* The reason goes into results.csv, as one line of valid text. */
void orr_fail(orr_context *context, const char *reason)
{
    Error line;
    error_format(&line, "%.200s", reason ? reason : "the step called orr_fail");
    lane_fail(context->frame.lane, "%.*s", (int)strcspn(line.text, "\n"), line.text);
    context_locate_failure(context);
}

typedef Flow Draw(Frame *frame, Value *a, Value *b, Value *c, Value *d, uint32_t k, uint32_t site);

/* Draws through the language's own operation, so that C and YAML check their arguments and draw
 * alike. */
ALWAYS_INLINE Value draw(orr_context *context, Draw *operation, Value b, Value c, Value d)
{
    Value drawn = {0};
    if (UNLIKELY(operation(&context->frame, &drawn, &b, &c, &d, 0, 0) == FLOW_FAIL))
        context_locate_failure(context);
    return drawn;
}

ALWAYS_INLINE Value draw_by_floats(orr_context *context, Draw *operation, double b, double c)
{
    return draw(context, operation, (Value){.f = b}, (Value){.f = c}, (Value){0});
}

double orr_random(orr_context *context)
{
    return draw_by_floats(context, op_RANDOM, 0, 0).f;
}

bool orr_chance(orr_context *context, double p)
{
    return draw_by_floats(context, op_CHANCE, p, 0).i;
}

double orr_uniform(orr_context *context, double lo, double hi)
{
    return draw_by_floats(context, op_UNIFORM, lo, hi).f;
}

int64_t orr_uniform_int(orr_context *context, int64_t lo, int64_t hi)
{
    return draw(context, op_UNIFORM_INT, (Value){lo}, (Value){hi}, (Value){0}).i;
}

double orr_normal(orr_context *context, double mean, double sd)
{
    return draw_by_floats(context, op_NORMAL, mean, sd).f;
}

double orr_lognormal(orr_context *context, double mu, double sigma)
{
    return draw_by_floats(context, op_LOGNORMAL, mu, sigma).f;
}

double orr_exponential(orr_context *context, double mean)
{
    return draw_by_floats(context, op_EXPONENTIAL, mean, 0).f;
}

double orr_gamma(orr_context *context, double spec, double scale)
{
    return draw_by_floats(context, op_GAMMA, spec, scale).f;
}

double orr_weibull(orr_context *context, double spec, double scale)
{
    return draw_by_floats(context, op_WEIBULL, spec, scale).f;
}

double orr_triangular(orr_context *context, double lo, double mode, double hi)
{
    return draw(context, op_TRIANGULAR, (Value){.f = lo}, (Value){.f = mode}, (Value){.f = hi}).f;
}

int64_t orr_poisson(orr_context *context, double mean)
{
    return draw_by_floats(context, op_POISSON, mean, 0).i;
}

int64_t orr_binomial(orr_context *context, int64_t n, double p)
{
    return draw(context, op_BINOMIAL, (Value){n}, (Value){.f = p}, (Value){0}).i;
}

int64_t orr_geometric(orr_context *context, double mean)
{
    return draw_by_floats(context, op_GEOMETRIC, mean, geometric_scale(mean)).i;
}

double orr_exp(double x)
{
    return maths_exp(x);
}

double orr_log(double x)
{
    return maths_log(x);
}

double orr_pow(double x, double y)
{
    return maths_pow(x, y);
}

double orr_sin(double x)
{
    return maths_sin(x);
}

double orr_cos(double x)
{
    return maths_cos(x);
}

double orr_atan2(double y, double x)
{
    return maths_atan2(y, x);
}
