#include "base/nearest.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST = 64 };

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Counts insertions, deletions, replacements and swaps of adjacent letters. A difference of case
 * costs nothing. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST + 1][LONGEST + 1];
    for (size_t j = 0; j <= b_length; j++)
        cost[0][j] = (unsigned char)j;
    for (size_t i = 1; i <= a_length; i++) {
        cost[i][0] = (unsigned char)i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = least(best, cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                best = least(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void nearest_offer(Nearest *nearest, const char *name)
{
    size_t word_length = strlen(nearest->word), name_length = strlen(name);
    if (word_length > LONGEST || name_length > LONGEST)
        return;
    size_t distance = edit_distance(nearest->word, word_length, name, name_length);
    size_t longer = word_length > name_length ? word_length : name_length;
    if (distance * 3 <= longer + 1 && (!nearest->best || distance < nearest->distance)) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
