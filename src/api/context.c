/* orr_context: the functions that an agent's step can call. They are all in this one file, so
 * that a program which links any of them has them all for its plug-ins. */
#include <math.h>
#include <string.h>

#include "engine/agent/table.h"
#include "engine/ops/action.h"
#include "engine/ops/draw.h"
#include "engine/ops/table.h"
#include "engine/warp/lane.h"

/* Fails the run once the step has returned. The first reason is the one kept. */
#define FAIL_STEP(context, ...)                                                                    \
    (lane_fail((context)->frame.lane, __VA_ARGS__), context_locate_failure(context))

static const World *world_of(const orr_context *context)
{
    return frame_world(&context->frame);
}

int64_t orr_now(const orr_context *context)
{
    return world_of(context)->turn;
}

/* A round's `gvt` is the last turn that is settled. */
int64_t orr_commit_time(const orr_context *context)
{
    const WarpLane *lane = context->frame.part->warp_lane;
    return lane ? lane->round.gvt + 1 : orr_now(context);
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
    FAIL_STEP(context, "there is no peer %zu: its type lists %zu", peer, table->type.peer_count);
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
        FAIL_STEP(context, "there is no neighbour %" PRId64 ": it has %" PRId64, index, count);
        return 0;
    }
    const Frame *frame = &context->frame;
    Neighbors near = own_neighbors(frame);
    return frame_neighbor(frame, frame->machine, near.origin, near.first + index);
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
    FAIL_STEP(context, "%.*s", (int)strcspn(line.text, "\n"), line.text);
}

void orr_record(orr_context *context, size_t tally, double value)
{
    Frame *frame = &context->frame;
    size_t count = context->group->type.tally_count;
    if (UNLIKELY(tally >= count)) {
        FAIL_STEP(context, "there is no tally %zu: its type lists %zu", tally, count);
        return;
    }
    uint32_t number = frame->part->model->agents[frame->machine].tallies[tally];
    if (op_RECORD(frame, &(Value){.f = value}, NULL, NULL, NULL, number, 0) == FLOW_FAIL)
        context_locate_failure(context);
}

/* The position of the item with this name. If there is none, it fails the run and gives -1. */
static int64_t find_name(orr_context *context, const void *items, size_t item_size, uint32_t count,
                         const char *what, const char *name)
{
    for (uint32_t i = 0; name && i < count; i++)
        if (strcmp(name_at(items, item_size, i), name) == 0)
            return i;
    Error line; /* The name goes into results.csv, so it must be one line of valid text. */
    error_format(&line, "%.100s", name ? name : "NULL");
    FAIL_STEP(context, "there is no %s '%.*s'", what, (int)strcspn(line.text, "\n"), line.text);
    return -1;
}

#define FIND_NAME(context, items, count, what, name)                                               \
    find_name(context, items, sizeof *(items), count, what, name)

/* After a failure these two give an empty one, so that their callers need no test. */
static const DataTable *find_table(orr_context *context, const char *name)
{
    static const DataTable NO_TABLE = {.name = ""};
    const Model *model = context->frame.part->model;
    int64_t number = FIND_NAME(context, model->tables, model->table_count, "table", name);
    return number < 0 ? &NO_TABLE : &model->tables[number];
}

static const Enum *find_enum(orr_context *context, const char *name)
{
    static const Enum NO_ENUM = {.name = ""};
    const Schema *schema = &context->frame.part->model->schema;
    int64_t number = FIND_NAME(context, schema->enums, schema->enum_count, "enum", name);
    return number < 0 ? &NO_ENUM : &schema->enums[number];
}

static bool expect_position(orr_context *context, int64_t position, uint32_t count,
                            const char *what, const char *owner)
{
    if (LIKELY((uint64_t)position < count))
        return true;
    FAIL_STEP(context, "there is no %s %" PRId64 ": '%.100s' has %" PRIu32, what, position, owner,
              count);
    return false;
}

int64_t orr_table_rows(orr_context *context, const char *table)
{
    return find_table(context, table)->row_count;
}

int64_t orr_table_columns(orr_context *context, const char *table)
{
    return find_table(context, table)->column_count;
}

int64_t orr_table_column(orr_context *context, const char *table, const char *column)
{
    const DataTable *found = find_table(context, table);
    uint32_t named = found->shape == TABLE_RECORDS ? found->column_count : 0;
    int64_t position = FIND_NAME(context, found->columns, named, "column", column);
    return position < 0 ? 0 : position;
}

typedef struct Cell {
    Value value;
    bool is_float;
} Cell;

static Cell read_cell(orr_context *context, const DataTable *table, int64_t row, int64_t column)
{
    if (!expect_position(context, row, table->row_count, "row", table->name) ||
        !expect_position(context, column, table->column_count, "column", table->name))
        return (Cell){0};
    Type type = table->shape == TABLE_RECORDS ? table->columns[column].type : table->cell_type;
    return (Cell){frame_table_cells(&context->frame, table)[row * table->column_count + column],
                  type.kind == TYPE_FLOAT};
}

static double cell_as_double(Cell cell)
{
    return cell.is_float ? cell.value.f : (double)cell.value.i;
}

double orr_table_double(orr_context *context, const char *table, int64_t row, int64_t column)
{
    return cell_as_double(read_cell(context, find_table(context, table), row, column));
}

int64_t orr_table_int(orr_context *context, const char *table, int64_t row, int64_t column)
{
    Cell cell = read_cell(context, find_table(context, table), row, column);
    if (!cell.is_float)
        return cell.value.i;
    FAIL_STEP(context, "this cell of '%.100s' is a float; read it with orr_table_double", table);
    return 0;
}

static int64_t find_row(orr_context *context, const DataTable *table, double key)
{
    if (table->lookup == LOOKUP_POSITION) {
        FAIL_STEP(context, "the table '%.100s' has no `key` to look up", table->name);
        return 0;
    }
    if (table->row_count == 0 || isnan(key))
        return -1;
    if (table->lookup != LOOKUP_KEY)
        return table_row_at_or_before(table, key);
    if (table->columns[table->key_column].type.kind == TYPE_FLOAT)
        return table_find(table, (Value){.f = key});
    bool is_whole = fabs(key) < 0x1p63 && key == floor(key);
    return is_whole ? table_find(table, (Value){(int64_t)key}) : -1;
}

int64_t orr_table_find(orr_context *context, const char *table, double key)
{
    return find_row(context, find_table(context, table), key);
}

double orr_table_lookup(orr_context *context, const char *table, double key, int64_t column)
{
    const DataTable *found = find_table(context, table);
    int64_t row = find_row(context, found, key);
    if (row < 0) {
        FAIL_STEP(context, "the table '%.100s' has no row for the key %g", table, key);
        return 0;
    }
    Cell cell = read_cell(context, found, row, column);
    return cell.is_float && found->lookup == LOOKUP_LINEAR
               ? table_interpolate(found, key, (uint32_t)column)
               : cell_as_double(cell);
}

int64_t orr_enum_count(orr_context *context, const char *name)
{
    return find_enum(context, name)->label_count;
}

int64_t orr_enum_position(orr_context *context, const char *name, const char *label)
{
    const Enum *found = find_enum(context, name);
    int64_t position = FIND_NAME(context, found->labels, found->label_count, "label", label);
    return position < 0 ? 0 : position;
}

const char *orr_enum_label(orr_context *context, const char *name, int64_t position)
{
    const Enum *found = find_enum(context, name);
    return expect_position(context, position, found->label_count, "label", found->name)
               ? found->labels[position]
               : "";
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

double orr_gamma(orr_context *context, double shape, double scale)
{
    return draw_by_floats(context, op_GAMMA, shape, scale).f;
}

double orr_weibull(orr_context *context, double shape, double scale)
{
    return draw_by_floats(context, op_WEIBULL, shape, scale).f;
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
