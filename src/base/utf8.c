#include "base/utf8.h"

#include <stdint.h>
#include <string.h>

static bool continues(char byte)
{
    return (byte & 0xC0) == 0x80;
}

size_t utf8_width(const char *text)
{
    static const uint32_t LEAST[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned char first = (unsigned char)*text;
    if (first < 0x80)
        return 1;
    if (first < 0xC0 || first > 0xF4)
        return 0;
    size_t width = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    uint32_t code = first & (0x7FU >> width);
    for (size_t i = 1; i < width; i++) {
        if (!continues(text[i]))
            return 0;
        code = code << 6 | (text[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < LEAST[width] || code > 0x10FFFF || surrogate ? 0 : width;
}

bool utf8_is_valid(const char *text)
{
    for (size_t width; *text; text += width) {
        width = utf8_width(text);
        if (width == 0)
            return false;
    }
    return true;
}

size_t utf8_count(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += !continues(text[i]);
    return count;
}

const char *utf8_skip_mark(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? text + 3 : text;
}
