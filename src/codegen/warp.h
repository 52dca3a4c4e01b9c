/* A model's pass over its events under Time Warp: see engine/warp/pass.h. */
#ifndef ORRERY_CODEGEN_WARP_H
#define ORRERY_CODEGEN_WARP_H

#include "base/buffer.h"
#include "model/program.h"

/* Defines `speculate`, and the two passes for the Backend. The routines must have been written.
 * With `inlines`, each is compiled a second time, into the loop. */
void warp_pass_write(const Model *model, bool inlines, Buffer *out);

#endif
