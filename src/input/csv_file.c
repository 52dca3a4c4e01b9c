#include "input/csv_file.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static const char *const KEYS[] = {"file", "key", "rename", "header", "comment", "encoding", NULL};

static orr_status expect_headings(const YamlNode *node, YamlKind kind, const char *what,
                                  Error *error)
{
    if (!node)
        return ORR_OK;
    TRY(node_expect(node, kind, what, error));
    for (size_t i = 0; i < node->count; i++)
        if (node->entries[i].value->kind != YAML_SCALAR)
            return error_at(error, node->entries[i].value->at, "%s takes the names of columns",
                            what);
    if (kind == YAML_LIST && node->count == 0)
        return error_at(error, node->at, "%s needs a name for each column, as in [age, sex]", what);
    return ORR_OK;
}

static orr_status read_comment(const YamlNode *node, CsvFile *file, Error *error)
{
    if (!node)
        return ORR_OK;
    if (node->kind != YAML_SCALAR || !node->text[0] || strpbrk(node->text, "\r\n"))
        return error_at(error, node->at,
                        "'comment' is the text that starts a comment, in quotes, as in \";\"");
    file->comment = node->text;
    return ORR_OK;
}

orr_status csv_file_options(const YamlNode *node, const char *what, bool takes_key, CsvFile *file,
                            Error *error)
{
    *file = (CsvFile){node, node_get(node, "key"), node_get(node, "rename"),
                      node_get(node, "header"), .encoding = node_get(node, "encoding")};
    if (node->kind == YAML_MAP) {
        TRY(node_check_keys(node, KEYS, what, error));
        TRY(node_require(node, "file", what, &file->path, error));
    }
    if (file->key && !takes_key)
        return error_at(error, file->key->at,
                        "'key' does not go here: it belongs in a machine's 'from', or beside a "
                        "table's 'columns'");
    if (file->key && !node_is_empty(file->key))
        TRY(node_expect(file->key, YAML_SCALAR, "'key'", error));
    if (file->encoding)
        TRY(node_expect(file->encoding, YAML_SCALAR, "'encoding'", error));
    TRY(expect_headings(file->rename, YAML_MAP, "'rename'", error));
    TRY(expect_headings(file->header, YAML_LIST, "'header'", error));
    TRY(read_comment(node_get(node, "comment"), file, error));
    return node_expect(file->path, YAML_SCALAR, what, error);
}

orr_status csv_file_refuse_strays(const YamlNode *map, const char *file_key, bool key_fits,
                                  Error *error)
{
    for (size_t i = 0; node_get(map, file_key) && i < map->count; i++) {
        const YamlNode *key = map->entries[i].key;
        for (const char *const *option = KEYS + 1 + key_fits; *option; option++)
            if (strcmp(key->text, *option) == 0)
                return error_at(error, key->at,
                                "'%s' is an option of the file; write '%s: {file: ..., %s: ...}'",
                                *option, file_key, *option);
    }
    return ORR_OK;
}

static Position end_of(const Source *source)
{
    Position at = {source, 1, 1};
    for (size_t i = 0; i < source->size; i++) {
        if (source->text[i] == '\n')
            at = (Position){source, at.line + 1, 1};
        else
            at.column += (source->text[i] & 0xC0) != 0x80;
    }
    return at;
}

orr_status csv_file_decode(CsvFile *file, Arena *arena, Error *error)
{
    enum { MOST_GROWTH = 4 }; /* a byte gives at most one character */
    if (!file->encoding)
        return ORR_OK;
    const char *name = file->encoding->text;
    size_t unread = file->source->size, room = MOST_GROWTH * unread;
    char *from = (char *)file->source->text, *text = ARENA_NEW(arena, char, room + 1), *to = text;
    Source *decoded = ARENA_NEW(arena, Source, 1);
    if (!text || !decoded)
        return error_no_memory(error);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return errno == ENOMEM
                   ? error_no_memory(error)
                   : error_at(error, file->encoding->at,
                              "unknown encoding '%.80s'; windows-1252, latin1 and utf-16 are "
                              "common, and `iconv -l` lists all",
                              name);
    bool converted = iconv(converter, &from, &unread, &to, &room) != SIZE_MAX &&
                     iconv(converter, NULL, NULL, &to, &room) != SIZE_MAX;
    (void)iconv_close(converter);
    *decoded = (Source){file->source->path, text, (size_t)(to - text)};
    file->source = decoded;
    if (!converted)
        return error_at(error, end_of(decoded),
                        "what follows is not %.80s text; check the file's 'encoding'", name);
    return ORR_OK;
}
