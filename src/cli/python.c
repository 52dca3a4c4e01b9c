#include "cli/python.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/array.h"
#include "base/sealed.h"

static orr_status replace_input(const char *text, Error *error)
{
    int file = memfd_create("input", MFD_CLOEXEC);
    bool done = file >= 0 && dprintf(file, "%s", text) >= 0 && lseek(file, 0, SEEK_SET) == 0 &&
                dup2(file, STDIN_FILENO) >= 0;
    return done ? ORR_OK : error_system(error, "cannot hand over to Python");
}

/* The variable makes the package call back into this very program. */
static orr_status find_script(Path *script, Error *error)
{
    Path program;
    if (!realpath("/proc/self/exe", program.text) || setenv("ORRERY_BINARY", program.text, 1) != 0)
        return error_system(error, "cannot find this program's own path");
    int folder_length = (int)(basename(program.text) - program.text);
    return path_format(script, error, "%.*sorrery-python", folder_length, program.text);
}

orr_status python_hand_over(const char *command, char *const *arguments, const char *input,
                            Error *error)
{
    Path script;
    TRY(find_script(&script, error));
    if (input)
        TRY(replace_input(input, error));
    ARRAY(const char *) words = {0};
    bool listed = array_push(&words, script.text) && array_push(&words, command);
    for (; listed && *arguments; arguments++)
        listed = array_push(&words, *arguments);
    orr_status status;
    if (listed && array_push(&words, NULL)) {
        (void)fflush(NULL);
        execv(script.text, (char *const *)words.items);
        status =
            error_system(error, "cannot run '%s', which `orrery %s` needs", script.text, command);
    } else {
        status = error_no_memory(error);
    }
    array_free(&words);
    return status;
}
