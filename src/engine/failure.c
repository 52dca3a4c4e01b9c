/* A run's failure and its warnings, as text. It holds nothing of the machine or the folder that it
 * ran in, because it goes into results.csv. */
#include <inttypes.h>
#include <string.h>

#include "engine/partition.h"

void partition_describe_moment(const Partition *part, uint32_t machine, Handle self, Buffer *text)
{
    const TimeScale *scale = &part->model->time;
    int64_t turn = part->world.turn < 0 ? 0 : part->world.turn;
    if (scale->unit)
        buffer_format(text, "time %.15g, ", time_of_turns(scale, turn));
    buffer_format(text, "turn %" PRId64, turn);
    if (machine != NO_MACHINE)
        buffer_format(text, ", %s %" PRId64, part->model->schema.machines[machine].name,
                      handle_id(self));
}

/* Makes `text` the run's failure, and frees it. */
static bool keep_failure(Partition *part, Buffer *text)
{
    part->outcome.failure = text->failed ? NULL : arena_text(&part->texts, text->bytes, text->size);
    buffer_free(text);
    return part->outcome.failure ? false : lane_out_of_memory(&part->lane);
}

/* Under Time Warp the serial engine repeats a failed event, and describes the failure. After a
 * timeout it has no time for that. */
static bool needs_description(const Partition *part)
{
    return !part->outcome.failure &&
           (!part->warp_lane || part->lane.failure.kind == FAILURE_OF_TIME);
}

bool partition_date_failure(Partition *part, uint32_t machine, Handle self)
{
    if (!needs_description(part))
        return false;
    Buffer text = {0};
    partition_describe_moment(part, machine, self, &text);
    buffer_format(&text, ": %s", part->lane.failure.cause);
    return keep_failure(part, &text);
}

bool partition_locate_failure(Partition *part, uint32_t site, uint32_t machine, Handle self)
{
    if (!needs_description(part))
        return false;
    part->lane.failure.site = site;
    Position at = part->program->positions[site];
    Buffer text = {0};
    if (at.source)
        buffer_format(&text, "%s:%u:%u: ", basename(at.source->path), at.line, at.column);
    partition_describe_moment(part, machine, self, &text);
    buffer_format(&text, ": %s", part->lane.failure.cause);
    Position call = part->program->callers[site];
    if (call.source)
        buffer_format(&text, BEFORE_CALL "%s:%u:%u)", basename(call.source->path), call.line,
                      call.column);
    return keep_failure(part, &text);
}

static const char *loop_warning(Partition *part, const Route *route)
{
    return arena_format(&part->texts,
                        "cascade_loop: in one turn an entity was sent '%s' at more than %" PRId64
                        " depths, and the rest were skipped; give the message a delay, or raise "
                        "message_cascade_depth",
                        route->name, part->model->regime.message_cascade_depth);
}

static const char *depth_warning(Partition *part, const Route *route)
{
    return arena_format(
        &part->texts,
        "cascade_depth_exceeded: in one turn '%s' was sent at a depth above %" PRId64
        ", and was skipped; give the message a delay, or raise max_cascade_depth",
        route->name, part->model->regime.max_cascade_depth);
}

static const char *mailbox_warning(Partition *part, const Route *route)
{
    return arena_format(&part->texts,
                        "mailbox_drop: mail to %s found an inbox full, and was dropped; raise the "
                        "type's mailbox_capacity, or read more of the inbox in a step",
                        part->model->schema.machines[route->recipient].name);
}

static bool add_warning(Outcome *outcome, const char **warnings, const char *text)
{
    for (size_t i = 0; text && i < outcome->warning_count; i++)
        if (strcmp(warnings[i], text) == 0)
            return true;
    if (text)
        warnings[outcome->warning_count++] = text;
    return text != NULL;
}

bool partition_collect_warnings(Partition *part)
{
    Outcome *outcome = &part->outcome;
    const Counters *counters = &part->lane.counters;
    size_t of_durations = durations_count_warnings(&part->lane.durations, part->model);
    if (of_durations == 0 && counters->cascade_loops_detected == 0 &&
        counters->mailbox_drops == 0 && !part->found_unarmed)
        return true;
    const Schema *schema = &part->model->schema;
    const char **warnings =
        ARENA_NEW(&part->texts, const char *, 3 * (size_t)schema->route_count + of_durations + 1);
    outcome->warnings = warnings;
    bool added = warnings != NULL;
    if (added)
        durations_describe(&part->lane.durations, part->model, &part->texts, warnings);
    for (size_t i = 0; added && i < of_durations; i++) /* This closes up the repeats. */
        added = add_warning(outcome, warnings, warnings[i]);
    for (uint32_t i = 0; added && i < schema->route_count; i++) {
        if (part->guards[i].looped)
            added = add_warning(outcome, warnings, loop_warning(part, &schema->routes[i]));
        if (added && part->guards[i].too_deep)
            added = add_warning(outcome, warnings, depth_warning(part, &schema->routes[i]));
        if (added && part->guards[i].overflowed)
            added = add_warning(outcome, warnings, mailbox_warning(part, &schema->routes[i]));
    }
    if (added && part->found_unarmed)
        add_warning(outcome, warnings,
                    "an active entity had no next wake, and was armed for the next turn; "
                    "this is a fault in Orrery");
    return added || lane_out_of_memory(&part->lane);
}
