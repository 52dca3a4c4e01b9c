/* Reading a YAML tree: what a key expects, and what to say when it holds something else. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/utf8.h"
#include "input/document.h"
#include "input/suggest.h"

bool node_is_empty(const YamlNode *node)
{
    const char *text = node->text;
    return node->kind == YAML_SCALAR && node->style == YAML_PLAIN &&
           (!*text || strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static const char *step_over(const char *written, Position *at)
{
    if (*written == '\n' || (*written == '\r' && written[1] != '\n'))
        *at = (Position){at->source, at->line + 1, 1};
    else
        at->column += (uint32_t)utf8_count(written, 1);
    return written + 1;
}

/* Estimates the position as if the text stood on one line with no escapes. That is near enough for
 * a message, and keeps the positions of two literals distinct, which the checker relies on. */
static YamlNode estimate_rest(const YamlNode *node, size_t offset)
{
    Position at = node->at;
    at.column += (uint32_t)utf8_count(node->text, offset);
    return (YamlNode){.at = at, .text = node->text + offset, .written = ""};
}

/* Folding and quoting only add characters or change blanks, so the text's other characters are
 * found in the source in order. One that an escape made is not, nor is any in UTF-16. */
YamlNode node_rest(const YamlNode *node, size_t offset)
{
    enum { MOST_SKIPPED = 256 };
    Position at = node->at;
    const char *written = node->written;
    while (node->style == YAML_BLOCK && *written && *written != '\n')
        written = step_over(written, &at);
    for (size_t i = 0; node->text[i]; i++) {
        if (is_blank(node->text[i]) && i < offset)
            continue;
        for (int skipped = 0; *written != node->text[i] && !is_blank(node->text[i]); skipped++) {
            if (!*written || skipped == MOST_SKIPPED)
                return estimate_rest(node, offset);
            written = step_over(written, &at);
        }
        if (i == offset || !*written)
            break;
        written = step_over(written, &at);
    }
    return (YamlNode){.at = at, .text = node->text + offset, .written = written};
}

const YamlNode *node_get(const YamlNode *map, const char *key)
{
    for (size_t i = 0; map && map->kind == YAML_MAP && i < map->count; i++)
        if (strcmp(map->entries[i].key->text, key) == 0)
            return map->entries[i].value;
    return NULL;
}

orr_status node_expect(const YamlNode *node, YamlKind kind, const char *what, Error *error)
{
    static const char *const KINDS[] = {[YAML_SCALAR] = "a single value",
                                        [YAML_LIST] = "a list",
                                        [YAML_MAP] = "a map of 'key: value'"};
    if (node_is_empty(node))
        return kind == YAML_SCALAR ? error_at(error, node->at, "%s needs a value", what) : ORR_OK;
    if (node->kind == kind)
        return ORR_OK;
    bool lacks_space = kind == YAML_MAP && strchr(node->text, ':');
    return error_at(error, node->at, "%s must be %s, not %s%s", what, KINDS[kind],
                    KINDS[node->kind], lacks_space ? "; put a space after the colon" : "");
}

static bool is_allowed(const char *key, const char *const *keys)
{
    for (; *keys; keys++)
        if (strcmp(key, *keys) == 0 || (strcmp(*keys, "x-") == 0 && strncmp(key, "x-", 2) == 0))
            return true;
    return false;
}

static const char *suggest_among(Suggestion *suggestion, const char *const *words)
{
    for (; *words; words++)
        if (strcmp(*words, "x-") != 0)
            suggestion_offer(suggestion, *words);
    return suggestion_text(suggestion);
}

orr_status node_check_keys(const YamlNode *map, const char *const *keys, const char *what,
                           Error *error)
{
    TRY(node_expect(map, YAML_MAP, what, error));
    for (size_t i = 0; i < map->count; i++) {
        const YamlNode *key = map->entries[i].key;
        if (is_allowed(key->text, keys))
            continue;
        Suggestion suggestion = {.typed = key->text};
        const char *advice = suggest_among(&suggestion, keys);
        if (key->in_flow && node_is_empty(map->entries[i].value) && !suggestion.nearest)
            advice = strchr(key->text, ':')
                         ? "; put a space after the colon"
                         : "; if YAML cut a value at a comma, quote it or use block style";
        return error_at(error, key->at, "unknown key '%.80s' in %s%s", key->text, what, advice);
    }
    return ORR_OK;
}

orr_status node_require(const YamlNode *map, const char *key, const char *what,
                        const YamlNode **value, Error *error)
{
    *value = node_get(map, key);
    return *value ? ORR_OK : error_at(error, map->at, "%s needs '%s'", what, key);
}

orr_status node_value(const YamlNode *node, const char *what, ScalarKind kind, Value *value,
                      Error *error)
{
    if (!node)
        return ORR_OK;
    TRY(node_expect(node, YAML_SCALAR, what, error));
    return scalar_read(node->text, node->at, what, kind, value, error);
}

orr_status node_int(const YamlNode *node, const char *what, int64_t least, int64_t most,
                    int64_t *value, Error *error)
{
    if (!node)
        return ORR_OK;
    Value read = {0};
    TRY(node_value(node, what, SCALAR_INT, &read, error));
    if (read.i < least || read.i > most)
        return error_at(error, node->at, "%s must be at %s %" PRId64, what,
                        read.i < least ? "least" : "most", read.i < least ? least : most);
    *value = read.i;
    return ORR_OK;
}

orr_status node_bool(const YamlNode *node, const char *what, bool *value, Error *error)
{
    if (!node)
        return ORR_OK;
    Value read = {0};
    TRY(node_value(node, what, SCALAR_BOOL, &read, error));
    *value = read.i;
    return ORR_OK;
}

orr_status node_choice(const YamlNode *node, const char *what, const char *const *words,
                       int *choice, Error *error)
{
    if (!node)
        return ORR_OK;
    TRY(node_expect(node, YAML_SCALAR, what, error));
    for (int i = 0; words[i]; i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *choice = i;
            return ORR_OK;
        }
    }
    Suggestion suggestion = {.typed = node->text};
    return error_at(error, node->at, "%s cannot be '%.80s'%s", what, node->text,
                    suggest_among(&suggestion, words));
}
