/* The spellings that the loader reads and the dump writes, indexed by their enumerations. */
#include "compile/keywords.h"

#include <stddef.h>

#include "model/model.h"

const char *const TYPE_WORDS[] = {
    [TYPE_INT] = "int", [TYPE_FLOAT] = "float", [TYPE_BOOL] = "bool", NULL};
const char *const CLOCK_WORDS[] = {[CLOCK_TICK] = "tick", [CLOCK_EVENT] = "event", NULL};
const char *const WORK_WORDS[] = {"turn", "frame", "event", NULL};
const char *const UPDATE_WORDS[] = {[UPDATE_ASYNC] = "async", [UPDATE_SYNC] = "sync", NULL};
const char *const DELIVERY_WORDS[] = {[DELIVERY_TURN] = "turn", [DELIVERY_STEP] = "step", NULL};
const char *const ORDER_WORDS[] = {
    [ORDER_RANDOM] = "random", [ORDER_FIXED] = "fixed", [ORDER_KEYED] = "keyed", NULL};
const char *const WAKE_QUEUE_WORDS[] = {
    [WAKE_QUEUE_WHEEL] = "wheel", [WAKE_QUEUE_HEAP] = "heap", NULL};
const char *const TOPOLOGY_WORDS[] = {[TOPOLOGY_GRID - 1] = "grid",
                                      [TOPOLOGY_RING - 1] = "ring",
                                      [TOPOLOGY_ERDOS_RENYI - 1] = "erdos_renyi",
                                      [TOPOLOGY_WATTS_STROGATZ - 1] = "watts_strogatz",
                                      [TOPOLOGY_BARABASI_ALBERT - 1] = "barabasi_albert",
                                      [TOPOLOGY_EDGES - 1] = "edges",
                                      NULL};
const char *const NEIGHBORHOOD_WORDS[] = {"moore", "von_neumann", NULL};
