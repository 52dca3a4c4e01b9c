#include "input/yaml_fault.h"

#include <string.h>

#include "base/utf8.h"

static Position position_of_byte(const Source *source, size_t offset)
{
    const char *end = source->text + (offset < source->size ? offset : source->size);
    const char *line_start = source->text;
    uint32_t line = 1;
    for (const char *at = source->text; at < end; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
            line_start = at + 1;
        }
    }
    size_t before = utf8_count(line_start, (size_t)(end - line_start));
    return (Position){source, line, (uint32_t)before + 1};
}

static orr_status refuse_bytes(const yaml_parser_t *parser, const Source *source, Error *error)
{
    Position at = position_of_byte(source, parser->problem_offset);
    return error_at(error, at, "this is not UTF-8 text (%s); save the file as UTF-8",
                    parser->problem);
}

/* Text pasted from a page has them, and YAML often stumbles only on the next line. */
static bool find_no_break_space(Position *near)
{
    const char *text = near->source->text;
    const char *next = text;
    for (uint32_t line = 1; line + 1 < near->line && strchr(next, '\n'); line++)
        next = strchr(next, '\n') + 1;
    next = strstr(next, NO_BREAK_SPACE);
    Position found = next ? position_of_byte(near->source, (size_t)(next - text)) : *near;
    if (!next || found.line > near->line)
        return false;
    *near = found;
    return true;
}

orr_status yaml_fault(const yaml_parser_t *parser, const Source *source, const char *found,
                      Error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return error_no_memory(error);
    if (parser->error == YAML_READER_ERROR)
        return refuse_bytes(parser, source, error);
    Position at = position_of_mark(source, parser->problem_mark);
    const char *context = parser->context ? parser->context : "";
    if (*found == '\t' || strstr(parser->problem, "tab character"))
        return error_at(error, at, "YAML does not allow a tab here; indent with spaces");
    if (*found == '[' && strstr(context, "flow"))
        return error_at(error, at,
                        "inside {...} or [...], YAML refuses an expression that holds a "
                        "bracket; " FLOW_ADVICE);
    if (strncmp(found, "```", 3) == 0)
        return error_at(error, at, "this is Markdown's fence, not YAML; remove the line");
    if (find_no_break_space(&at))
        return error_at(error, at, NO_BREAK_ADVICE);
    if (strstr(parser->problem, "mapping values are not allowed"))
        return error_at(error, at,
                        "YAML allows no ': ' here; check the indentation, or quote the text");
    if (strstr(context, "quoted scalar") && !*found)
        return error_at(error, position_of_mark(source, parser->context_mark),
                        "this quote is never closed");
    if (!*context)
        return error_at(error, at, "this is not valid YAML: %s", parser->problem);
    return error_at(error, at, "this is not valid YAML: %s, %s that starts on line %zu; %s",
                    parser->problem, context, parser->context_mark.line + 1,
                    strstr(context, "flow") ? "check its commas and its closing bracket"
                                            : "check the indentation and the quotes");
}
