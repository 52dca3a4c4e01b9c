#include "base/buffer.h"
#include "input/document.h"
#include "support/suite.h"

static Arena arena;
static Source source;
static Error error;

static void release(void)
{
    arena_free(&arena);
}

static const YamlNode *try_parse(const char *text)
{
    source = (Source){"f.yaml", text, strlen(text)};
    const YamlNode *root;
    return document_parse(&source, &arena, &root, &error) == ORR_OK ? root : NULL;
}

static const YamlNode *parse(const char *text)
{
    const YamlNode *root = try_parse(text);
    ck_assert_msg(root, "%s", error.text);
    return root;
}

static const struct {
    const char *text, *place, *advice;
} REFUSED[] = {
    {"a: 1\nb: 2\na: 3", "f.yaml:3:1:", "duplicate key 'a': it is already on line 1"},
    {"x: &m {a: 1}\ny: {<<: *m, a: 2, a: 3}", "f.yaml:2:19:", "duplicate key"},
    {"a: 1\n---\nb: 2", "f.yaml:2:1:", "second YAML document"},
    {"a: &a [*a]", "f.yaml:1:8:", "cycle"},
    {"a: *b", "f.yaml:1:4:", "no anchor"},
    {"a: {<<: 3}", "f.yaml:1:9:", "must be a map"},
    {"é: {age: uniform_int(18, 65)}", "f.yaml:1:10:", "quote it or use block style"},
    {"\xEF\xBB\xBFz: 1\r\né: [max(1 , 2)]", "f.yaml:2:5:", "quote it or use block style"},
    {"é: {b: l[0]}", "f.yaml:1:9:", "quote it or use block style"},
    {"a:\n\tb: 1", "f.yaml:2:1:", "indent with spaces"},
    {"when: !done", "f.yaml:1:7:", "write 'not'"},
    {"a:\xC2\xA0\xC2\xA0x\nb: \x01", "f.yaml:2:4:", "UTF-8"},
    {"```yaml\na: 1\n```", "f.yaml:1:1:", "Markdown"},
    {"a: b: c", "f.yaml:1:5:", "quote the text"},
    {"a: 'open\nb: 1\n", "f.yaml:1:4:", "never closed"},
    {"a: 1\nb: caf\xE9 au lait", "f.yaml:2:", "save the file as UTF-8"},
    {"a: \"\\0\"", "f.yaml:1:4:", "NUL"},
    {"? [a]\n: 1", "f.yaml:1:3:", "a key must be a name"},
};

START_TEST(mistakes_are_placed_and_explained)
{
    ck_assert_ptr_null(try_parse(REFUSED[_i].text));
    assert_contains(error.text, REFUSED[_i].place);
    assert_contains(error.text, REFUSED[_i].advice);
}

START_TEST(written_keys_beat_merged_ones_and_earlier_beat_later)
{
    const YamlNode *map = node_get(parse("x: &x {a: 1, b: 1}\n"
                                         "y: &y {b: 2, c: 2}\n"
                                         "z: {d: 3, <<: [*x, *y], a: 3}"),
                                   "z");
    Buffer found = {0};
    for (size_t i = 0; i < map->count; i++)
        buffer_format(&found, "%s%s ", map->entries[i].key->text, map->entries[i].value->text);
    ck_assert_str_eq(found.bytes, "d3 a3 b1 c2 ");
    buffer_free(&found);
}

START_TEST(empty_files_and_documents_are_harmless)
{
    ck_assert(node_is_empty(parse("")));
    ck_assert(node_is_empty(parse("# nothing\n")));
    ck_assert_str_eq(node_get(parse("---\na: 1\n---\n"), "a")->text, "1");
    ck_assert(!node_is_empty(node_get(parse("a: ''"), "a")));
}

static const struct {
    const char *text;
    uint32_t line, column;
} PLACES[] = {{"k: é + Z", 1, 8},
              {"k: 'it''s Z'", 1, 11},
              {"k: a +\r\n   b * Z", 2, 8},
              {"k: > # Z\n  a\n  b Z\n", 3, 5},
              {"\xEF\xBB\xBF{é: 1, k: \"Z\"}", 1, 12}};

START_TEST(a_character_of_a_scalar_is_found_in_the_file)
{
    const YamlNode *node = node_get(parse(PLACES[_i].text), "k");
    Position at = node_rest(node, strcspn(node->text, "Z")).at;
    ck_assert_uint_eq(at.line, PLACES[_i].line);
    ck_assert_uint_eq(at.column, PLACES[_i].column);
}

static void put_nested(Buffer *text, int depth, const char *inside)
{
    for (int i = 0; i < depth; i++)
        buffer_put(text, "[", 1);
    buffer_format(text, "%s", inside);
    for (int i = 0; i < depth; i++)
        buffer_put(text, "]", 1);
}

START_TEST(depth_counts_through_aliases)
{
    Buffer text = {0};
    buffer_format(&text, "a: &a ");
    put_nested(&text, 40, "1");
    buffer_format(&text, "\nb: ");
    put_nested(&text, DOCUMENT_MAX_DEPTH - 41 + _i, "*a");
    ck_assert_int_eq(try_parse(text.bytes) == NULL, _i);
    if (_i)
        assert_contains(error.text, "nesting is too deep");
    buffer_free(&text);
}

START_TEST(unknown_keys_get_the_nearest_or_the_list)
{
    static const char *const KEYS[] = {"turns", "machines", "x-", NULL};
    assert_ok(node_check_keys(parse("{turns: 1, x-mine: 2}"), KEYS, "it", &error), &error);
    ck_assert_int_eq(node_check_keys(parse("trns: 1"), KEYS, "it", &error), ORR_BAD_INPUT);
    assert_contains(error.text, "unknown key 'trns' in it; did you mean 'turns'?");
    ck_assert_int_eq(node_check_keys(parse("colour: 1"), KEYS, "it", &error), ORR_BAD_INPUT);
    assert_contains(error.text, "expected one of: turns, machines\n");
    ck_assert_int_eq(node_check_keys(parse("{machines:12345}"), KEYS, "it", &error), ORR_BAD_INPUT);
    assert_contains(error.text, "space after the colon");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, release);
    tcase_add_loop_test(tests, mistakes_are_placed_and_explained, 0, LENGTH_OF(REFUSED));
    tcase_add_test(tests, written_keys_beat_merged_ones_and_earlier_beat_later);
    tcase_add_test(tests, empty_files_and_documents_are_harmless);
    tcase_add_loop_test(tests, a_character_of_a_scalar_is_found_in_the_file, 0, LENGTH_OF(PLACES));
    tcase_add_loop_test(tests, depth_counts_through_aliases, 0, 2);
    tcase_add_test(tests, unknown_keys_get_the_nearest_or_the_list);
}
