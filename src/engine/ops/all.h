/* Every operation of model/opcodes.h, which says what the operands of each mean. */
#ifndef ORRERY_ENGINE_OPS_ALL_H
#define ORRERY_ENGINE_OPS_ALL_H

#include "engine/ops/action.h"
#include "engine/ops/aggregate.h"
#include "engine/ops/buffer.h"
#include "engine/ops/draw.h"
#include "engine/ops/duration.h"
#include "engine/ops/flow.h"
#include "engine/ops/measure.h"
#include "engine/ops/memo.h"
#include "engine/ops/network.h"
#include "engine/ops/number.h"
#include "engine/ops/piece.h"
#include "engine/ops/read.h"
#include "engine/ops/resource.h"
#include "engine/ops/space.h"
#include "engine/ops/sync.h"
#include "engine/ops/table.h"
#include "engine/ops/text.h"
#include "engine/ops/write.h"

#endif
