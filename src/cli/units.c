#include "cli/units.h"

#include <math.h>
#include <stdio.h>

const char *units_bytes(uint64_t bytes, char text[static UNITS_TEXT_SIZE])
{
    static const char *const UNITS[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double size = (double)bytes;
    int unit = 0;
    for (; size >= 999.5; unit++)
        size /= 1000;
    (void)snprintf(text, UNITS_TEXT_SIZE, "%.3g %s", size, UNITS[unit]);
    return text;
}

const char *units_seconds(double seconds, char text[static UNITS_TEXT_SIZE])
{
    double minutes = floor(seconds / 60), hours = floor(minutes / 60);
    if (minutes < 1)
        (void)snprintf(text, UNITS_TEXT_SIZE, "%.*f s", seconds < 10 ? 2 : 0, seconds);
    else if (hours < 1)
        (void)snprintf(text, UNITS_TEXT_SIZE, "%.0f min %.0f s", minutes, floor(fmod(seconds, 60)));
    else
        (void)snprintf(text, UNITS_TEXT_SIZE, "%.0f h %.0f min", hours, fmod(minutes, 60));
    return text;
}
