#include "fuzz/compile.h"

#include <stdlib.h>

#include "base/hash.h"
#include "support/scenario.h"

static void add_file(Inputs *inputs, const char *name, const void *bytes, size_t size)
{
    Error error;
    if (inputs_restore(inputs, name, bytes, size, hash_bytes(0, bytes, size), &error) != ORR_OK)
        abort();
}

void fuzz_compile(const void *text, size_t size)
{
    static const char PEOPLE[] = "age,state,boss\n30,Well,1\n,,none\n";
    static const char EDGES[] = "source,target\n0,1\n";
    Scenario scenario = {0};
    Error error;
    add_file(&scenario.inputs, "test.yaml", size ? text : "", size);
    add_file(&scenario.inputs, "people.csv", PEOPLE, sizeof PEOPLE - 1);
    add_file(&scenario.inputs, "edges.csv", EDGES, sizeof EDGES - 1);
    orr_status status = compile_scenario(&scenario.inputs, &scenario.inputs.files.items[0]->source,
                                         &(CompileOptions){0}, &scenario.model, &error);
    /* ORR_DAMAGED is for a file that is not among those three. */
    if (status != ORR_OK && status != ORR_BAD_INPUT && status != ORR_DAMAGED)
        abort();
    scenario_free(&scenario);
}
