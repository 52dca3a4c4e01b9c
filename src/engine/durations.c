#include "engine/durations.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

#define ROUNDING_TOLERANCE 0.02

static const char *file_of(Position at)
{
    return at.source ? basename(at.source->path) : "";
}

static int compare_places(Position a, Position b)
{
    int by_file = a.source == b.source ? 0 : strcmp(file_of(a), file_of(b));
    if (by_file != 0)
        return by_file;
    return a.line != b.line ? (int)(a.line - b.line) : (int)(a.column - b.column);
}

/* A negative dwell gives -1 even if it is nearer to 0, for the sake of its warning. With `time`,
 * one that outlasts any run may be infinite. */
double durations_round(const Model *model, double wanted, double least)
{
    if (wanted > (double)TURN_MAX && model->time.unit)
        return 1.5 * (double)TURN_MAX;
    double whole = round(wanted);
    return wanted < 0 && whole == 0 ? -least : whole;
}

void durations_note_negative(DurationNotes *notes, const Program *program, uint32_t site)
{
    uint32_t *sites = notes->negative_sites, at = 0;
    for (; at < notes->negative_count; at++) {
        int order = compare_places(program->positions[site], program->positions[sites[at]]);
        if (order == 0)
            return;
        if (order < 0)
            break;
    }
    if (at == NEGATIVE_DWELLS_SHOWN)
        return;
    notes->negative_count += notes->negative_count < NEGATIVE_DWELLS_SHOWN;
    memmove(sites + at + 1, sites + at, (notes->negative_count - 1 - at) * sizeof *sites);
    sites[at] = site;
}

static bool is_distorted(const RoundingTotals *totals)
{
    return fabs(totals->given - totals->wanted) > ROUNDING_TOLERANCE * totals->wanted;
}

size_t durations_count_warnings(const DurationNotes *notes, const Model *model)
{
    size_t count = notes->negative_count;
    for (uint32_t i = 0; notes->rounding && i < model->rounded_count; i++)
        count += is_distorted(&notes->rounding[i]);
    return count;
}

static const char *describe(Arena *arena, Position at, const char *problem, const char *remedy)
{
    if (!at.source)
        return arena_format(arena, "%s; %s", problem, remedy);
    return arena_format(arena, "%s:%u:%u: %s; %s", basename(at.source->path), at.line, at.column,
                        problem, remedy);
}

void durations_describe(const DurationNotes *notes, const Model *model, Arena *arena,
                        const char **warnings)
{
    for (uint32_t i = 0; i < notes->negative_count; i++)
        *warnings++ = describe(arena, model->program->positions[notes->negative_sites[i]],
                               "this dwell was negative, and lasted one turn",
                               "draw from a law with no negative values, or write max(0, ...)");
    const char *remedy = model->time.unit
                             ? "make the 'resolution' of 'time' smaller"
                             : "write 'time: {unit: ..., until: ...}' in place of 'turns', or put "
                               "it in round() if that is meant";
    for (uint32_t i = 0; notes->rounding && i < model->rounded_count; i++)
        if (is_distorted(&notes->rounding[i]))
            *warnings++ = describe(arena, model->rounded[i],
                                   "rounding to whole turns moved the total of this duration by "
                                   "more than 2%",
                                   remedy);
}

/* A note in a checkpoint. It names its place in the scenario's text, because another release may
 * number the instructions otherwise. A negative dwell has totals of 0. */
typedef struct SavedNote {
    uint64_t place;
    RoundingTotals totals;
} SavedNote;

static uint64_t hash_place(Position at)
{
    uint64_t file = at.source ? hash_text(0, basename(at.source->path)) : 0;
    return hash_u64(hash_u64(file, at.line), at.column);
}

void durations_save(const DurationNotes *notes, const Model *model, Buffer *buffer)
{
    size_t count = notes->negative_count;
    for (uint32_t i = 0; i < model->rounded_count; i++)
        count += notes->rounding[i].wanted > 0;
    if (count == 0)
        return;
    buffer_put_u64(buffer, count);
    for (uint32_t i = 0; i < notes->negative_count; i++) {
        SavedNote note = {.place = hash_place(model->program->positions[notes->negative_sites[i]])};
        buffer_put(buffer, &note, sizeof note);
    }
    for (uint32_t i = 0; i < model->rounded_count; i++) {
        SavedNote note = {hash_place(model->rounded[i]), notes->rounding[i]};
        if (note.totals.wanted > 0)
            buffer_put(buffer, &note, sizeof note);
    }
}

/* Gives `count` if none of the positions is that place. */
static uint32_t find_place(const Position *positions, uint32_t count, uint64_t place)
{
    uint32_t at = 0;
    while (at < count && hash_place(positions[at]) != place)
        at++;
    return at;
}

/* A note whose place is unknown is passed over, as a lost warning is no reason to lose a run. */
static void restore_note(DurationNotes *notes, const Model *model, SavedNote note)
{
    const Program *program = model->program;
    if (note.totals.wanted > 0) {
        uint32_t at = find_place(model->rounded, model->rounded_count, note.place);
        if (at < model->rounded_count)
            notes->rounding[at] = note.totals;
    } else {
        uint32_t site = find_place(program->positions, program->code_length, note.place);
        if (site < program->code_length)
            durations_note_negative(notes, program, site);
    }
}

void durations_load(DurationNotes *notes, const Model *model, Reader *reader)
{
    if (reader->left == 0)
        return;
    size_t count = reader_count(reader, sizeof(SavedNote));
    reader->failed |= count == 0;
    for (; count > 0 && !reader->failed; count--) {
        SavedNote note;
        reader_get(reader, &note, sizeof note);
        restore_note(notes, model, note);
    }
}
