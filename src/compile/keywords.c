/* The spellings that the loader reads and the dump writes, in the order of their enumerations. */
#include "compile/keywords.h"

#include <stddef.h>

const char *const TYPE_WORDS[] = {"int", "float", "bool", NULL};
const char *const CLOCK_WORDS[] = {"tick", "event", NULL};
const char *const WORK_WORDS[] = {"turn", "frame", "event", NULL};
const char *const UPDATE_WORDS[] = {"async", "sync", NULL};
const char *const ORDER_WORDS[] = {"random", "fixed", NULL};
const char *const WAKE_QUEUE_WORDS[] = {"wheel", "heap", NULL};
const char *const TOPOLOGY_WORDS[] = {
    "grid", "ring", "erdos_renyi", "watts_strogatz", "barabasi_albert", "edges", NULL};
const char *const NEIGHBORHOOD_WORDS[] = {"moore", "von_neumann", NULL};
