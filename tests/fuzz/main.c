/* Stands in for libFuzzer in ordinary builds: feeds a fuzzer each file of one folder. */
#include <glob.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "fuzz/fuzz.h"

static bool feed(const char *path)
{
    puts(path);
    fflush(stdout); /* so that a crash names its input */
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size ? size : 1);
    bool whole = data && fread(data, 1, size, file) == size;
    if (whole)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    fclose(file);
    return whole;
}

int main(int argc, char **argv)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*", argc == 2 ? argv[1] : ".");
    glob_t seeds;
    if (glob(pattern, 0, NULL, &seeds) != 0) {
        fprintf(stderr, "no seeds match %s\n", pattern);
        return 1;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < seeds.gl_pathc; i++)
        ok = feed(seeds.gl_pathv[i]);
    globfree(&seeds);
    return !ok;
}
