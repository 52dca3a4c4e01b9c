/* Formats a stored value as people read it: a number, "true", "none" or "forever". */
#ifndef ORRERY_REPLAY_VALUE_PHRASE_H
#define ORRERY_REPLAY_VALUE_PHRASE_H

#include "base/phrase.h"
#include "world/log_names.h"

Phrase value_phrase(ShowAs show_as, Value value);

#endif
