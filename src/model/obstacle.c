#include "model/obstacle.h"

#define AS_REASON(name, reason, remedy) (reason),
#define AS_REMEDY(name, reason, remedy) (remedy),

const char *obstacle_reason(ObstacleKind kind)
{
    static const char *const REASONS[] = {OBSTACLES(AS_REASON)};
    return REASONS[kind];
}

const char *obstacle_remedy(ObstacleKind kind)
{
    static const char *const REMEDIES[] = {OBSTACLES(AS_REMEDY)};
    return REMEDIES[kind];
}
