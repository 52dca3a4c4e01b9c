/* Orrery's C API. The library keeps no global state, starts threads only when it is asked to,
 * prints nothing and never exits. Each object belongs to one thread at a time; different objects
 * may be used side by side. */
#ifndef ORRERY_ORRERY_H
#define ORRERY_ORRERY_H

#include "orrery/agent.h"
#include "orrery/builder.h"
#include "orrery/scenario.h"
#include "orrery/sim.h"
#include "orrery/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Of the library in use, such as "0.1.0". */
const char *orr_version(void);

#ifdef __cplusplus
}
#endif

#endif
