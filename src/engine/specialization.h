/* All that is constant for a model, a log level and a metrics setting.
 *
 * The engine's inline functions take it as an argument. The interpreter passes the partition's own.
 * A native model passes a constant, and the C compiler then removes every test on it. */
#ifndef ORRERY_ENGINE_SPECIALIZATION_H
#define ORRERY_ENGINE_SPECIALIZATION_H

#include "model/program.h"
#include "world/world.h"

/* clang-format off */
#define SPECIALIZATION_MEMBERS(X) \
    X(uint32_t, width)      /* of an entry, in words: head, target, payload, turn sent, sender */ \
    X(uint32_t, partition_count) \
    X(bool, carries_sender) /* if a handler, the log or the order needs the sender */ \
    X(bool, metrics) \
    X(bool, may_reorder) /* nothing will see the order of steps and writes within a turn */ \
    X(bool, has_agents) \
    X(bool, has_resources) \
    X(bool, has_ignores) \
    X(bool, has_lone_turns) /* see engine/turn_loop.h */ \
    X(bool, screens_messages) /* see engine/screen.h */ \
    X(bool, observes_turns) /* it has series, time averages, batches, invariants or `stop_when` */
/* clang-format on */

typedef struct Specialization {
    Layout layout;
    Regime regime;
    const MachineProgram *machines;
    const RouteProgram *routes;
    const PartitionProgram *partitions;
    SPECIALIZATION_MEMBERS(AS_MEMBER)
} Specialization;

/* The widest entry of a model that has lone turns. */
enum { LONE_MAX_WIDTH = 16 };

Specialization specialization_for(const Model *model, LogLevel log, bool metrics);

#endif
