#include "job/timeout.h"

#include <string.h>

#include "base/utf8.h"

#define KEY "timeout"
#define BLANKS " \t"

typedef struct TextRange {
    const char *start, *end;
} TextRange;

static const char *back_over(const char *first, const char *at, const char *characters)
{
    while (at > first && strchr(characters, at[-1]))
        at--;
    return at;
}

/* An entry goes with its comma, if it has one, and with its line, if nothing else is on that. */
static TextRange widen(const char *text, TextRange entry)
{
    const char *before = back_over(text, entry.start, BLANKS);
    const char *after = entry.end + strspn(entry.end, BLANKS);
    const char *previous = back_over(text, before, BLANKS "\r\n");
    if (*after == ',')
        after += 1 + strspn(after + 1, BLANKS);
    else if (previous > text && previous[-1] == ',' && after[strspn(after, BLANKS "\r\n")] == '}')
        return (TextRange){previous - 1, entry.end};
    bool starts_line = before == text || strchr("\r\n", before[-1]);
    if (!starts_line || !strchr("#\r\n", *after))
        return (TextRange){entry.start, after};
    after += strcspn(after, "\r\n");
    return (TextRange){before, after + (after[0] == '\r' && after[1] == '\n' ? 2 : *after != '\0')};
}

/* Returns false unless the value is written out, straight after its key. */
static bool find_entry(const YamlEntry *entry, TextRange *range)
{
    const char *key = entry->key->written, *value = entry->value->written;
    const char *colon = key + strlen(KEY) + (entry->key->style == YAML_PLAIN ? 0 : 2);
    size_t length = strlen(entry->value->text);
    *range = (TextRange){key, value + length};
    return colon + strspn(colon, ":" BLANKS) == value &&
           strncmp(value, entry->value->text, length) == 0;
}

orr_status timeout_take_from_job(Experiment *experiment, const YamlNode *root, Error *error)
{
    const YamlNode *node = node_get(root, KEY);
    if (!node)
        return ORR_OK;
    Value seconds = {0};
    TRY(node_value(node, "'timeout', in seconds,", SCALAR_FLOAT, &seconds, error));
    if (!(seconds.f >= 0))
        return error_at(error, node->at, "'timeout' must be a number of seconds, or 0 for none");
    experiment->timeout = seconds.f;
    const YamlEntry *entry = root->entries;
    while (entry->value != node || strcmp(entry->key->text, KEY) != 0)
        entry++;
    TextRange range;
    if (!find_entry(entry, &range))
        return error_at(error, entry->key->at,
                        "write the seconds straight after the key, as in `timeout: 3600`");
    const char *text = experiment->job->text;
    range = widen(utf8_skip_mark(text), range);
    inputs_cut(&experiment->inputs, experiment->job, (size_t)(range.start - text),
               (size_t)(range.end - text));
    return ORR_OK;
}
