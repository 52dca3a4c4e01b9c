/* The text is "PLACE: MOMENT: CAUSE (in the call at PLACE)", where either place may be missing:
 * see engine/failure.c. */
#include "store/reuse/failure_text.h"

#include <ctype.h>
#include <string.h>

#include "engine/outcome.h"

/* Returns where ":NUMBER" starts if the text up to `end` ends in that, and otherwise NULL. */
static const char *skip_back_number(const char *text, const char *end)
{
    const char *digits = end;
    while (digits && digits > text && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits != end && digits > text && digits[-1] == ':' ? digits - 1 : NULL;
}

/* Returns the end of the place with which the text starts, or NULL if it has none. */
static const char *end_of_first_place(const char *failure)
{
    const char *end = strstr(failure, ": ");
    while (end && !skip_back_number(failure, skip_back_number(failure, end)))
        end = strstr(end + 1, ": ");
    return end;
}

static bool parse_place(const char *text, Place *place)
{
    const char *column = skip_back_number(text, strchr(text, '\0'));
    const char *line = skip_back_number(text, column);
    if (line)
        *place = (Place){text, (size_t)(line - text), (uint32_t)strtoul(line + 1, NULL, 10),
                         (uint32_t)strtoul(column + 1, NULL, 10)};
    return line != NULL;
}

static orr_status find_place(FailureRewriter *rewriter, const char *text, size_t length,
                             const char **now, Error *error)
{
    for (size_t i = 0; i < rewriter->places.count; i++) {
        MovedPlace known = rewriter->places.items[i];
        *now = known.now;
        if (strlen(known.before) == length && memcmp(known.before, text, length) == 0)
            return ORR_OK;
    }
    MovedPlace moved = {.before = arena_text(&rewriter->arena, text, length)};
    Place place;
    Position at;
    if (!moved.before)
        return error_no_memory(error);
    if (parse_place(moved.before, &place) &&
        scenario_tree_follow(rewriter->from, rewriter->to, place, &at)) {
        moved.now = arena_format(&rewriter->arena, "%s:%u:%u", basename(at.source->path), at.line,
                                 at.column);
        if (!moved.now)
            return error_no_memory(error);
    }
    *now = moved.now;
    return array_push(&rewriter->places, moved) ? ORR_OK : error_no_memory(error);
}

orr_status failure_rewrite(FailureRewriter *rewriter, const char *failure, const char **rewritten,
                           Error *error)
{
    const char *first = "", *last = "";
    const char *middle = end_of_first_place(failure), *end = strchr(failure, '\0');
    if (middle)
        TRY(find_place(rewriter, failure, (size_t)(middle - failure), &first, error));
    else
        middle = failure;
    const char *call = strstr(middle, BEFORE_CALL);
    bool has_call = call && end[-1] == ')';
    const char *middle_end = has_call ? call + strlen(BEFORE_CALL) : end;
    if (has_call)
        TRY(find_place(rewriter, middle_end, (size_t)(end - 1 - middle_end), &last, error));
    *rewritten = NULL;
    if (!first || !last)
        return ORR_OK;
    rewriter->text.size = 0;
    buffer_format(&rewriter->text, "%s%.*s%s%s", first, (int)(middle_end - middle), middle, last,
                  has_call ? ")" : "");
    *rewritten = rewriter->text.bytes;
    return rewriter->text.failed ? error_no_memory(error) : ORR_OK;
}

void failure_rewriter_free(FailureRewriter *rewriter)
{
    array_free(&rewriter->places);
    buffer_free(&rewriter->text);
    arena_free(&rewriter->arena);
}
