/* orrery view: reads the command line, and hands it over to the Python package. */
#include <inttypes.h>

#include "base/arena.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/python.h"
#include "cli/report.h"

enum { DEFAULT_FRAMES = 200, MAX_FRAMES = 10000 };

typedef struct ViewRequest {
    int64_t run, frames;
    const char *page, *gif, *png, *plugin;
    WordList colors;
} ViewRequest;

typedef ARRAY(char *) Arguments;

/* `word` is NULL if memory ran out while it was made. */
static bool add_word(Arguments *words, char *word)
{
    return word && array_push(words, word);
}

static bool add_option(Arguments *words, Arena *arena, const char *name, const char *value)
{
    return !value || add_word(words, arena_format(arena, "--%s=%s", name, value));
}

static bool list_arguments(const ViewRequest *request, const char *file, Arena *arena,
                           Arguments *words)
{
    bool listed =
        add_option(words, arena, "file", file) && add_option(words, arena, "page", request->page) &&
        add_option(words, arena, "gif", request->gif) &&
        add_option(words, arena, "png", request->png) &&
        add_option(words, arena, "plugin", request->plugin) &&
        add_word(words, arena_format(arena, "--frames=%" PRId64, request->frames)) &&
        (request->run < 0 || add_word(words, arena_format(arena, "--run=%" PRId64, request->run)));
    for (size_t i = 0; listed && i < request->colors.count; i++)
        listed = add_option(words, arena, "color", request->colors.items[i]);
    return listed && array_push(words, NULL);
}

static ExitCode parse_and_hand_over(Invocation *call, ViewRequest *request)
{
    const Option options[] = {
        {"--run", "N", "which run (default: the first)", .integer = &request->run},
        {"--output", "PAGE", "where to write the page (default: view.html beside the log)", "-o",
         .text = &request->page},
        {"--frames", "N", "keep at most this many turns, evenly spaced (default: 200)",
         .integer = &request->frames, .min = 1, .max = MAX_FRAMES},
        {"--color", "FIELD", "colour by this field, or MACHINE.FIELD; may be repeated",
         .texts = &request->colors},
        {"--gif", "FILE", "save the frames as an animation", .text = &request->gif},
        {"--png", "DIR", "save each frame there as a picture", .text = &request->png},
        {"--plugin", "PATH", "the plug-in library that the run may load", .text = &request->plugin},
    };
    if (!options_parse(call, options, LENGTH_OF(options)))
        return call->exit_code;
    Arena arena = {0};
    Arguments words = {0};
    Error error;
    orr_status status = list_arguments(request, call->operands[0], &arena, &words)
                            ? python_hand_over("view", words.items, NULL, &error)
                            : error_no_memory(&error);
    array_free(&words);
    arena_free(&arena);
    return report_status(status, &error);
}

static ExitCode view_main(Invocation *call)
{
    ViewRequest request = {.run = -1, .frames = DEFAULT_FRAMES};
    ExitCode code = parse_and_hand_over(call, &request);
    array_free(&request.colors);
    return code;
}

const Command VIEW_COMMAND = {
    .name = "view",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "make a web page that plays one run, or save its frames",
    .example = "orrery view out/sir --run 3 -o view.html\n"
               "orrery view out/schelling --color group --frames 25 --gif schelling.gif",
    .main = view_main,
};
