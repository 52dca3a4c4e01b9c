/* The model behind the fuzzers of logs and checkpoints: tests/replay/menagerie.yaml. */
#ifndef ORRERY_TESTS_FUZZ_MENAGERIE_H
#define ORRERY_TESTS_FUZZ_MENAGERIE_H

#include "model/model.h"

enum { MENAGERIE_VARIANTS = 8 };

/* The bits of `variant` choose the clock, the wake queue and sync. Each is loaded once. */
const Model *menagerie(unsigned variant);

#endif
