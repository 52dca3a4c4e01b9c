#include "model/schema.h"

#include <string.h>
#include <strings.h>

int64_t enum_find(const Enum *enumeration, const char *text)
{
    int64_t found = -1, fits = 0;
    for (uint32_t i = 0; i < enumeration->label_count; i++) {
        if (strcmp(text, enumeration->labels[i]) == 0)
            return i;
        if (strcasecmp(text, enumeration->labels[i]) == 0) {
            found = i;
            fits++;
        }
    }
    return fits == 1 ? found : -1;
}
