/* What the fuzzers of scenarios and of expressions share. */
#ifndef ORRERY_TESTS_FUZZ_COMPILE_H
#define ORRERY_TESTS_FUZZ_COMPILE_H

#include <stddef.h>

/* Aborts unless the scenario compiles or is refused. It may name people.csv and edges.csv. */
void fuzz_compile(const void *text, size_t size);

#endif
