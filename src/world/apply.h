/* What the files that apply log rows share. Their entry point is world_apply, in world/view.h. */
#ifndef ORRERY_WORLD_APPLY_H
#define ORRERY_WORLD_APPLY_H

#include "world/world.h"

/* For a row that cannot follow from those before it. */
static inline orr_status refuse_row(Error *error, const char *reason)
{
    return error_set(error, ORR_DAMAGED, "%s", reason);
}

/* As world_apply, for a row of one of the kinds that change a link of the live entity `source`. */
orr_status world_apply_to_link(World *world, const LogRow *row, Handle source, Error *error);

#endif
