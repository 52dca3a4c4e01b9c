/* Any text as the actions of a handler, one a line, in a scenario with a name of every kind.
 * Few mutations of a whole file are still YAML, so this reaches far more of the checker. */
#include "base/buffer.h"
#include "fuzz/compile.h"
#include "fuzz/fuzz.h"

static const char WORLD[] =
    "turns: 3\n"
    "params: {n: 3, p: 0.5, on: true}\n"
    "messages: {m: {k: int, who: A}}\n"
    "machines:\n"
    "  G:\n"
    "    topology: {grid: {width: 2, height: 2}}\n"
    "    on_create: {emit_message: {message: m, target: A, payload: [x, none]}}\n"
    "  A:\n"
    "    fields: {i: 1, f: 0.5, b: false}\n"
    "    references: {g: {machine: G, inverse: here}, a: A}\n"
    "    lists: {l: int, peers: A}\n"
    "    states: {S: {}, T: {}}\n"
    "    messages_accepted:\n"
    "      m:\n"
    "        - actions:\n"
    "            - ";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer text = {0};
    buffer_format(&text, "%s", WORLD);
    for (size_t i = 0; i < size; i++) {
        buffer_put(&text, &data[i], 1);
        if (data[i] == '\n' && i + 1 < size)
            buffer_format(&text, "            - ");
    }
    fuzz_compile(text.bytes, text.size);
    buffer_free(&text);
    return 0;
}
