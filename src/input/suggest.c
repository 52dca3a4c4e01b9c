#include "input/suggest.h"

#include <stdio.h>
#include <string.h>

#include "base/nearest.h"

static void list_name(Suggestion *suggestion, const char *name)
{
    static const char MORE[] = ", ...";
    size_t used = strlen(suggestion->text);
    char *end = suggestion->text + used;
    size_t room = sizeof suggestion->text - used;
    const char *lead = suggestion->offered == 0 ? "; expected one of: " : ", ";
    if (strstr(suggestion->text, MORE))
        return;
    if (strlen(lead) + strlen(name) + sizeof MORE > room)
        (void)snprintf(end, room, "%s", MORE);
    else
        (void)snprintf(end, room, "%s%s", lead, name);
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    Nearest nearest = {suggestion->typed, suggestion->nearest, suggestion->distance};
    nearest_offer(&nearest, name);
    suggestion->nearest = nearest.best;
    suggestion->distance = nearest.distance;
    list_name(suggestion, name);
    suggestion->offered++;
}

const char *suggestion_text(Suggestion *suggestion)
{
    if (suggestion->nearest)
        (void)snprintf(suggestion->text, sizeof suggestion->text, "; did you mean '%s'?",
                       suggestion->nearest);
    return suggestion->text;
}
