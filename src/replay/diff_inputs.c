/* Compares what two canonical logs were made from. Their input files are first paired, since a file
 * may have been renamed or moved. */
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "replay/diff.h"
#include "replay/value_phrase.h"

enum { LINE_SHOWN = 200 };

void diff_add(Diff *diff, const char *heading, const char *in_a, const char *in_b)
{
    /* The text goes through an Error, which makes it safe to print on a terminal. */
    Error lines;
    error_format(&lines, "%s:\n  A: %s\n  B: %s", heading, in_a, in_b);
    buffer_format(&diff->differences, "%s\n", lines.text);
}

void diff_free(Diff *diff)
{
    buffer_free(&diff->differences);
    buffer_free(&diff->notes);
}

/* What one log was made from. */
typedef struct LogInputs {
    Inputs inputs;
    bool *paired; /* by file: whether it has been paired with one of the other log's */
    json_t *recipe;
} LogInputs;

static Phrase line_phrase(const Source *source, size_t start)
{
    if (start == source->size)
        return phrase_of("the end of the file");
    size_t length = strcspn(source->text + start, "\r\n");
    return phrase_of("%.*s", length < LINE_SHOWN ? (int)length : LINE_SHOWN, source->text + start);
}

static void compare_lines(Diff *diff, Phrase heading, const Source *a, const Source *b)
{
    size_t line = 1;
    size_t start = 0;
    for (size_t at = 0; at < a->size && at < b->size && a->text[at] == b->text[at]; at++) {
        if (a->text[at] == '\n') {
            line++;
            start = at + 1;
        }
    }
    Phrase in_a = line_phrase(a, start);
    Phrase in_b = line_phrase(b, start);
    phrase_append(&heading, ", first at line %zu%s", line,
                  strcmp(in_a.text, in_b.text) == 0 ? ", at its end" : "");
    diff_add(diff, heading.text, in_a.text, in_b.text);
}

static void compare_file(Diff *diff, const Input *a, const Input *b)
{
    if (a->hash == b->hash)
        return;
    Phrase heading = strcmp(a->name, b->name) == 0
                         ? phrase_of("input %s differs", a->name)
                         : phrase_of("inputs %s and %s differ", a->name, b->name);
    if (a->source.text && b->source.text)
        compare_lines(diff, heading, &a->source, &b->source);
    else
        diff_add(diff, heading.text, phrase_of("hash %016" PRIx64, a->hash).text,
                 phrase_of("hash %016" PRIx64, b->hash).text);
}

/* The rules by which two files are paired, from the surest to the weakest. */
typedef enum MatchRule { SAME_NAME, SAME_BYTES, SAME_BASE_NAME, SAME_PLACE } MatchRule;

_Static_assert(SAME_NAME < SAME_BYTES && SAME_BYTES < SAME_BASE_NAME && SAME_BASE_NAME < SAME_PLACE,
               "the rules are tried in order");

static bool files_match(MatchRule rule, const Input *a, const Input *b, bool same_place)
{
    switch (rule) {
    case SAME_NAME: return strcmp(a->name, b->name) == 0;
    case SAME_BYTES: return a->hash == b->hash;
    case SAME_BASE_NAME: return strcmp(basename(a->name), basename(b->name)) == 0;
    default: return same_place;
    }
}

static void compare_pairs(Diff *diff, LogInputs *a, LogInputs *b, MatchRule rule)
{
    for (size_t i = 0; i < a->inputs.files.count; i++) {
        for (size_t j = 0; j < b->inputs.files.count && !a->paired[i]; j++) {
            const Input *in_a = a->inputs.files.items[i];
            const Input *in_b = b->inputs.files.items[j];
            if (!b->paired[j] && files_match(rule, in_a, in_b, i == j)) {
                compare_file(diff, in_a, in_b);
                a->paired[i] = b->paired[j] = true;
            }
        }
    }
}

static void list_unpaired(Diff *diff, const LogInputs *loaded, bool is_a)
{
    const Inputs *inputs = &loaded->inputs;
    for (size_t i = 0; i < inputs->files.count; i++)
        if (!loaded->paired[i])
            diff_add(diff, phrase_of("input %s differs", inputs->files.items[i]->name).text,
                     is_a ? "present" : "absent", is_a ? "absent" : "present");
}

static Phrase setting_phrase(const json_t *value)
{
    if (json_is_integer(value))
        return phrase_of("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return phrase_of("%s", json_is_string(value) ? json_string_value(value) : "not set");
}

static void compare_setting(Diff *diff, const char *kind, const char *key, const json_t *a,
                            const json_t *b)
{
    Phrase in_a = setting_phrase(json_object_get(a, key));
    Phrase in_b = setting_phrase(json_object_get(b, key));
    if (strcmp(in_a.text, in_b.text) != 0)
        diff_add(diff, phrase_of("%s%s differs", kind, key).text, in_a.text, in_b.text);
}

static void compare_settings(Diff *diff, json_t *a, json_t *b)
{
    static const char *const KEYS[] = {"seed", "turns", "clock", "run"};
    for (size_t i = 0; i < LENGTH_OF(KEYS); i++)
        compare_setting(diff, "", KEYS[i], a, b);
    json_t *set_a = json_object_get(a, "set");
    json_t *set_b = json_object_get(b, "set");
    for (void *at = json_object_iter(set_a); at; at = json_object_iter_next(set_a, at))
        compare_setting(diff, "param ", json_object_iter_key(at), set_a, set_b);
    for (void *at = json_object_iter(set_b); at; at = json_object_iter_next(set_b, at))
        if (!json_object_get(set_a, json_object_iter_key(at)))
            compare_setting(diff, "param ", json_object_iter_key(at), set_a, set_b);
}

static orr_status log_inputs_load(LogInputs *loaded, Canonical *canonical, Error *error)
{
    const char *recipe = NULL;
    TRY(canonical_inputs(canonical, &loaded->inputs, &recipe, error));
    loaded->paired = ARENA_NEW(&loaded->inputs.arena, bool, loaded->inputs.files.count);
    if (!loaded->paired)
        return error_no_memory(error);
    json_error_t fault;
    loaded->recipe = json_loads(recipe, 0, &fault);
    if (!loaded->recipe)
        return file_view_damaged(&canonical->file, error, "/inputs/recipe cannot be read: %s",
                                 fault.text);
    return ORR_OK;
}

static void log_inputs_free(LogInputs *loaded)
{
    inputs_free(&loaded->inputs);
    json_decref(loaded->recipe);
}

static void compare_versions(Diff *diff, const Canonical *a, const Canonical *b)
{
    if (a->stream_version != b->stream_version)
        diff_add(diff, "stream_version differs", phrase_of("%" PRId64, a->stream_version).text,
                 phrase_of("%" PRId64, b->stream_version).text);
    if (a->revision != b->revision)
        buffer_format(&diff->notes,
                      "A follows revision %" PRId64 " of the rules, and B revision %" PRId64 "\n",
                      a->revision, b->revision);
    if (strcmp(a->orrery_version, b->orrery_version) != 0)
        buffer_format(&diff->notes, "A and B were written by different versions of Orrery\n");
}

orr_status diff_inputs(Diff *diff, Canonical *a, Canonical *b, Error *error)
{
    LogInputs of_a = {0};
    LogInputs of_b = {0};
    orr_status status = log_inputs_load(&of_a, a, error);
    if (status == ORR_OK)
        status = log_inputs_load(&of_b, b, error);
    if (status == ORR_OK) {
        compare_versions(diff, a, b);
        for (MatchRule rule = SAME_NAME; rule <= SAME_PLACE; rule++)
            compare_pairs(diff, &of_a, &of_b, rule);
        list_unpaired(diff, &of_a, true);
        list_unpaired(diff, &of_b, false);
        compare_settings(diff, of_a.recipe, of_b.recipe);
    }
    log_inputs_free(&of_a);
    log_inputs_free(&of_b);
    TRY(status);
    return diff->differences.failed || diff->notes.failed ? error_no_memory(error) : ORR_OK;
}
