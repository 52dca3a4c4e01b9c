#include "cli/options.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/nearest.h"
#include "cli/help.h"
#include "cli/report.h"
#include "input/scalar.h"

#define REFUSE(call, ...) ((call)->exit_code = report_usage(call, __VA_ARGS__), false)

static bool is_named(const char *name, const char *word, size_t length)
{
    return name && strlen(name) == length && memcmp(name, word, length) == 0;
}

static const Option *find_option(const Option *options, size_t count, const char *word,
                                 size_t length)
{
    for (size_t i = 0; i < count; i++)
        if (is_named(options[i].name, word, length) || is_named(options[i].alias, word, length))
            return &options[i];
    return NULL;
}

static bool refuse_unknown(Invocation *call, const Option *options, size_t count, const char *word,
                           size_t length)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)length, word);
    Nearest nearest = {.word = name};
    for (size_t i = 0; i < count; i++)
        nearest_offer(&nearest, options[i].name);
    nearest_offer(&nearest, "--help");
    if (nearest.best)
        return REFUSE(call, "unknown option '%s'; did you mean '%s'?", name, nearest.best);
    return REFUSE(call, "unknown option '%s'", name);
}

static bool refuse_value(Invocation *call, const Option *option, const char *kind, const char *text)
{
    if (option->max == 0)
        return REFUSE(call, "%s takes %s of at least %" PRId64 ", not '%s'", option->name, kind,
                      option->min, text);
    return REFUSE(call, "%s takes %s from %" PRId64 " to %" PRId64 ", not '%s'", option->name, kind,
                  option->min, option->max, text);
}

static bool set_integer(Invocation *call, const Option *option, const char *text)
{
    Value value;
    if (scalar_parse(text, SCALAR_INT, &value) || value.i < option->min ||
        (option->max != 0 && value.i > option->max))
        return refuse_value(call, option, "a whole number", text);
    *option->integer = value.i;
    return true;
}

static bool set_number(Invocation *call, const Option *option, const char *text)
{
    Value value;
    if (scalar_parse(text, SCALAR_FLOAT, &value) || !isfinite(value.f) ||
        value.f < (double)option->min || (option->max != 0 && value.f > (double)option->max))
        return refuse_value(call, option, "a number", text);
    *option->number = value.f;
    return true;
}

static bool set_choice(Invocation *call, const Option *option, const char *text)
{
    const char *word = option->value;
    for (int index = 0; *word; index++) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(word, text, length) == 0) {
            *option->choice = index;
            return true;
        }
        word += length + (word[length] != '\0');
    }
    return REFUSE(call, "%s takes one of %s, not '%s'", option->name, option->value, text);
}

static bool add_word(Invocation *call, WordList *words, const char *text)
{
    if (array_push(words, text))
        return true;
    Error error;
    call->exit_code = report_status(error_no_memory(&error), &error);
    return false;
}

/* `text` is NULL where no value was given. */
static bool set_option(Invocation *call, const Option *option, const char *text)
{
    if (option->given)
        *option->given = true;
    if (option->flag) {
        *option->flag = true;
        return !text || REFUSE(call, "%s takes no value", option->name);
    }
    if (!text || !*text)
        return REFUSE(call, "%s needs a value: %s %s", option->name, option->name, option->value);
    if (option->integer)
        return set_integer(call, option, text);
    if (option->number)
        return set_number(call, option, text);
    if (option->choice)
        return set_choice(call, option, text);
    if (option->texts)
        return add_word(call, option->texts, text);
    *option->text = text;
    return true;
}

/* Moves `at` on if the value is the next word. */
static bool take_option(Invocation *call, const Option *options, size_t count, int *at)
{
    const char *word = call->argv[*at];
    size_t length = strcspn(word, "=");
    const Option *option = find_option(options, count, word, length);
    if (!option)
        return refuse_unknown(call, options, count, word, length);
    if (word[length] == '=')
        return set_option(call, option, word + length + 1);
    bool follows =
        !option->flag && *at + 1 < call->argc && strncmp(call->argv[*at + 1], "--", 2) != 0;
    return set_option(call, option, follows ? call->argv[++*at] : NULL);
}

static bool check_operands(Invocation *call)
{
    const Command *command = call->command;
    if (call->operand_count < command->min_operands)
        return REFUSE(call, "too few arguments: orrery %s %s", command->name, command->operands);
    if (call->operand_count > command->max_operands)
        return REFUSE(call, "unexpected argument '%s': orrery %s %s",
                      call->operands[command->max_operands], command->name, command->operands);
    return true;
}

static bool asks_for_help(const Invocation *call)
{
    for (int at = 2; at < call->argc && strcmp(call->argv[at], "--") != 0; at++)
        if (strcmp(call->argv[at], "--help") == 0 || strcmp(call->argv[at], "-h") == 0)
            return true;
    return false;
}

bool options_parse(Invocation *call, const Option *options, size_t count)
{
    if (asks_for_help(call)) {
        if (!call->muted)
            help_print_command(call->command, options, count);
        call->exit_code = EXIT_DONE;
        return false;
    }
    int at = 2;
    for (; at < call->argc && strcmp(call->argv[at], "--") != 0; at++) {
        if (call->argv[at][0] != '-' || call->argv[at][1] == '\0')
            call->operands[call->operand_count++] = call->argv[at];
        else if (!take_option(call, options, count, &at))
            return false;
    }
    at += at < call->argc;
    while (!call->command->passes_on && at < call->argc)
        call->operands[call->operand_count++] = call->argv[at++];
    call->passed = call->argv + at;
    call->passed_count = call->argc - at;
    return check_operands(call);
}
