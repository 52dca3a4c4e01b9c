#include "fuzz/menagerie.h"

#include <stdio.h>
#include <string.h>

#include "compile/compile.h"
#include "input/inputs.h"

enum { TICK = 1, HEAP = 2, SYNC = 4 };

typedef struct Specimen {
    Inputs inputs;
    Source source;
    Model *model;
} Specimen;

static void require(orr_status status, const Error *error)
{
    if (status != ORR_OK) {
        fprintf(stderr, "%s\n", error->text);
        abort();
    }
}

static void load(Specimen *specimen, unsigned variant)
{
    Error error;
    const Source *file = NULL;
    require(inputs_read(&specimen->inputs, (Position){0},
                        ORRERY_SOURCE_DIR "/tests/replay/menagerie.yaml", &file, &error),
            &error);
    specimen->source = *file;
    char *text = arena_text(&specimen->inputs.arena, file->text, file->size);
    specimen->source.text = text;
    if (variant & SYNC)
        *strstr(text, "async") = ' ';
    CompileOptions options = {.has_clock = true,
                              .clock = variant & TICK ? CLOCK_TICK : CLOCK_EVENT,
                              .has_wake_queue = true,
                              .wake_queue = variant & HEAP ? WAKE_QUEUE_HEAP : WAKE_QUEUE_WHEEL};
    require(
        compile_scenario(&specimen->inputs, &specimen->source, &options, &specimen->model, &error),
        &error);
}

const Model *menagerie(unsigned variant)
{
    static Specimen specimens[MENAGERIE_VARIANTS];
    Specimen *specimen = &specimens[variant % MENAGERIE_VARIANTS];
    if (!specimen->model)
        load(specimen, variant);
    return specimen->model;
}
