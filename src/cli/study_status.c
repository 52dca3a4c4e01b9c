#include "cli/study_status.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "store/folder_contents.h"

bool study_status_is_finished(const char *folder)
{
    return folder_has_file(folder, "sensitivity.csv") || folder_has_file(folder, "posterior.csv") ||
           folder_has_file(folder, "best.csv");
}

bool study_status_is_running(const char *folder)
{
    Path path;
    int file = folder_inner_path(folder, ".study.lock", &path) ? open(path.text, O_RDONLY) : -1;
    if (file < 0)
        return false;
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
    bool held = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(file);
    return held;
}

static bool find_numbered(const char *folder, uint32_t number, RoundName *name)
{
    snprintf(name->text, sizeof name->text, "round-%03" PRIu32, number);
    return folder_has_file(folder, name->text);
}

/* A calibration's predictive sample follows its last numbered round. */
bool study_status_find_round(const char *folder, uint32_t number, RoundName *name)
{
    if (find_numbered(folder, number, name))
        return true;
    if (!find_numbered(folder, number - 1, name))
        return false;
    *name = (RoundName){"predictive"};
    return folder_has_file(folder, name->text);
}
