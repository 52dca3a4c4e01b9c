/* How a scenario spells the model's enumerations. Each table ends in NULL. */
#ifndef ORRERY_COMPILE_KEYWORDS_H
#define ORRERY_COMPILE_KEYWORDS_H

extern const char *const TYPE_WORDS[]; /* int, float and bool */
extern const char *const CLOCK_WORDS[];
extern const char *const WORK_WORDS[];
extern const char *const UPDATE_WORDS[];
extern const char *const DELIVERY_WORDS[];
extern const char *const ORDER_WORDS[];
extern const char *const WAKE_QUEUE_WORDS[];
extern const char *const TOPOLOGY_WORDS[]; /* by TopologyKind less one */
extern const char *const NEIGHBORHOOD_WORDS[];

#endif
