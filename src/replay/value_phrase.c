#include "replay/value_phrase.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "store/csv_text.h"

Phrase value_phrase(ShowAs show_as, Value value)
{
    if (show_as == SHOW_AS_FLOAT) {
        Phrase phrase;
        csv_float_text(value.f, phrase.text);
        return phrase;
    }
    if (show_as == SHOW_AS_BOOL && (uint64_t)value.i <= 1)
        return phrase_of("%s", value.i ? "true" : "false");
    if (show_as == SHOW_AS_ENTITY && value.i == -1)
        return phrase_of("none");
    if (show_as == SHOW_AS_WAKE && value.i == TURN_FOREVER)
        return phrase_of("forever");
    return phrase_of("%" PRId64, value.i);
}
