#include "input/yaml_errors.h"

#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "input/document.h"

static Position position_of_byte(const Source *source, const char *parsed, size_t offset)
{
    const char *end = parsed + (offset < source->size ? offset : source->size);
    const char *line_start = parsed;
    uint32_t line = 1;
    for (const char *at = parsed; at < end; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line++;
            line_start = at + 1;
        }
    }
    size_t before = utf8_count(line_start, (size_t)(end - line_start));
    return (Position){source, line, (uint32_t)before + 1};
}

static orr_status refuse_bytes(const yaml_parser_t *parser, const Source *source,
                               const char *parsed, Error *error)
{
    Position at = position_of_byte(source, parsed, parser->problem_offset);
    return error_at(error, at, "this is not UTF-8 text (%s); save the file as UTF-8",
                    parser->problem);
}

/* Finds a ': ' in a list item such as `- print("age: ", age)`, or gives NULL. What follows it opens
 * a quote, so libyaml may complain only many lines later. */
static const char *find_colon_in_action(const char *text, size_t last_line)
{
    for (size_t line = 0; *text && line <= last_line; line++) {
        const char *end = strchrnul(text, '\n'), *item = text + strspn(text, " -");
        const char *colon = memmem(item, (size_t)(end - item), ": ", 2);
        if (colon && (starts_with(item, "print(") || starts_with(item, "assert(")) &&
            strcspn(item, "\"'") < (size_t)(colon - item))
            return colon;
        text = *end ? end + 1 : end;
    }
    return NULL;
}

orr_status explain_yaml_error(const yaml_parser_t *parser, const Source *source, const char *parsed,
                              const char *found, Error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return error_no_memory(error);
    if (parser->error == YAML_READER_ERROR)
        return refuse_bytes(parser, source, parsed, error);
    const char *colon = find_colon_in_action(parsed, parser->problem_mark.line);
    if (colon)
        return error_at(error, position_of_byte(source, parsed, (size_t)(colon - parsed)),
                        COLON_ADVICE);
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
