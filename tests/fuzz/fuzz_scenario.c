/* Any bytes as a scenario. */
#include "fuzz/compile.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_compile(data, size);
    return 0;
}
