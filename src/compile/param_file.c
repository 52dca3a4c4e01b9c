#include "compile/param_file.h"

#include <assert.h>
#include <string.h>

#include "base/utf8.h"
#include "input/inputs.h"

static bool make_room(FileChoices *choices)
{
    uint32_t count = choices->paths.label_count;
    if (count < choices->capacity)
        return true;
    const char **paths = ARENA_NEW(choices->arena, const char *, 2 * count + 1);
    Position *named_at = ARENA_NEW(choices->arena, Position, 2 * count + 1);
    if (!paths || !named_at)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        paths[i] = choices->paths.labels[i];
        named_at[i] = choices->named_at[i];
    }
    choices->paths.labels = paths;
    choices->named_at = named_at;
    choices->capacity = 2 * count + 1;
    return true;
}

/* A path is also a label in results.csv and on the screen, so it must be printable. */
static orr_status check_path(const char *param, const char *path, Position at, Error *error)
{
    if (!path[0])
        return error_at(error, at, "the param '%s' takes a file's path, and this is empty", param);
    bool printable = utf8_is_valid(path);
    for (const char *next = path; *next; next++)
        printable &= (unsigned char)*next >= ' ' && *next != '\x7F';
    if (!printable)
        return error_at(error, at, "a path for the param '%s' must be printable UTF-8", param);
    return ORR_OK;
}

orr_status file_choices_add(FileChoices *choices, const char *path, Position named_at, Value *value,
                            Error *error)
{
    Enum *paths = &choices->paths;
    for (value->i = 0; value->i < paths->label_count; value->i++)
        if (choices->named_at[value->i].source == named_at.source &&
            strcmp(paths->labels[value->i], path) == 0)
            return ORR_OK;
    TRY(check_path(paths->name, path, named_at, error));
    if (paths->label_count == SCHEMA_MAX_NAMES)
        return error_at(error, named_at, "too many files for the param '%s': the limit is %d",
                        paths->name, SCHEMA_MAX_NAMES);
    const char *kept = arena_text(choices->arena, path, strlen(path));
    if (!kept || !make_room(choices))
        return error_no_memory(error);
    ((const char **)paths->labels)[paths->label_count] = kept;
    choices->named_at[paths->label_count++] = named_at;
    return ORR_OK;
}

ParamText param_file_at(const Param *param, Value value)
{
    assert(param->files && (uint64_t)value.i < param->labels->label_count);
    return (ParamText){param->name, param->labels->labels[value.i],
                       param->files->named_at[value.i]};
}

orr_status param_file_read(const Param *param, Inputs *inputs, const Source **source, Error *error)
{
    ParamText file = param_file_at(param, param->value);
    if (file.at.source)
        return inputs_read(inputs, file.at, file.text, source, error);
    return inputs_read_option(inputs, param->name, file.text, source, error);
}
