#include "engine/ops/text.h"

#include <string.h>

#include "engine/warp/post.h"
#include "input/scalar.h"
#include "model/network.h"

static void start_item(Buffer *line)
{
    if (line->size > 0)
        buffer_format(line, " ");
}

static void write_value(Buffer *line, const Model *model, Type type, Value value)
{
    const Schema *schema = &model->schema;
    if (type_can_be_none(type) && value.i == HANDLE_NONE)
        buffer_format(line, "none");
    else if (type.kind == TYPE_ENTITY)
        buffer_format(line, "%s[%" PRId64 "]", schema->machines[type.machine].name,
                      handle_id(value.i));
    else if (type.kind == TYPE_LINK)
        buffer_format(line, "a link of %s", schema->networks[side_network(type.side)].name);
    else if (type.kind == TYPE_STATE)
        buffer_format(line, "%s", schema->states[value.i].name);
    else if (type.kind == TYPE_ENUM)
        buffer_format(line, "%s", schema->enums[type.enumeration].labels[value.i]);
    else
        buffer_format(line, "%s",
                      scalar_format((ScalarKind)type.kind, value, (char[SCALAR_TEXT_SIZE]){0}));
}

void line_add_text(Lane *lane, const char *text)
{
    start_item(&lane->line);
    buffer_format(&lane->line, "%s", text);
}

void line_add_value(Lane *lane, const Model *model, Type type, Value value)
{
    start_item(&lane->line);
    write_value(&lane->line, model, type, value);
}

void line_add_buffer(Lane *lane, const Model *model, Type type, const ValueArray *members)
{
    line_add_text(lane, "[");
    for (size_t i = 0; i < members->count; i++) {
        buffer_format(&lane->line, "%s", i > 0 ? ", " : "");
        write_value(&lane->line, model, type, members->items[i]);
    }
    buffer_format(&lane->line, "]");
}

/* Counts a line, and says whether an earlier execution of the run has printed it. */
static bool repeats_line(Partition *part)
{
    PrintMark *mark = &part->printed, shown = part->parallel.redo.printed;
    *mark = (PrintMark){part->world.turn, mark->turn == part->world.turn ? mark->line + 1 : 1};
    return !print_mark_is_before(shown, *mark);
}

void line_show(Partition *part, const char *text)
{
    if (part->warp_lane)
        warp_note_line(part->warp_lane, text);
    else if (!repeats_line(part))
        part->print(text);
}

bool line_print(Partition *part, Lane *lane, uint32_t machine, Handle self)
{
    Buffer text = {0};
    partition_describe_moment(part, machine, self, &text);
    buffer_format(&text, ": %s", lane->line.size > 0 ? lane->line.bytes : "");
    bool had_memory = !text.failed && !lane->line.failed;
    if (had_memory)
        line_show(part, text.bytes);
    buffer_free(&text);
    lane->line.size = 0;
    return had_memory || lane_out_of_memory(lane);
}

/* The cause goes into results.csv. error_format cuts it to a whole character. */
bool line_fail(Lane *lane)
{
    if (lane->line.failed)
        return lane_out_of_memory(lane);
    Error cause;
    error_format(&cause, "%.220s", lane->line.bytes);
    lane->line.size = 0;
    return lane_fail(lane, "assertion failed: %s", cause.text);
}
