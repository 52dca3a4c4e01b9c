/* Machines with a `plugin` key, whose entities are agents in C. */
#ifndef ORRERY_COMPILE_PLUGIN_PLUGIN_H
#define ORRERY_COMPILE_PLUGIN_PLUGIN_H

#include "compile/checker.h"
#include "model/agent.h"

/* plugin.c */

/* Declares the machine's fields and states, in place of those that a file would give. */
orr_status declare_plugin(Checker *c, uint32_t machine, const YamlNode *plugin);
/* Declares the routes of agents' mail. All machines and messages must be declared first. */
orr_status declare_mail(Checker *c);
/* Fails if `machine` is a plug-in's. `operation` completes the error, as in "be spawned". */
orr_status expect_no_plugin(Checker *c, uint32_t machine, Position at, const char *operation);

/* library.c */

/* Finds the type that `plugin` names, and gives its description. */
orr_status plugin_load(Checker *c, uint32_t machine, const YamlNode *plugin,
                       const Source **description);
/* Accepts a model that is only partly made. */
void plugin_unload_all(Model *model);

#endif
