/* Every operation of model/program.h. */
#ifndef ORRERY_ENGINE_OPS_H
#define ORRERY_ENGINE_OPS_H

#include "engine/ops_action.h"
#include "engine/ops_aggregate.h"
#include "engine/ops_draw.h"
#include "engine/ops_flow.h"
#include "engine/ops_number.h"
#include "engine/ops_read.h"
#include "engine/ops_write.h"

#endif
