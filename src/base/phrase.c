#include "base/phrase.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

Phrase phrase_of(const char *format, ...)
{
    Phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

void phrase_append(Phrase *phrase, const char *format, ...)
{
    size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
}
