#include "store/hdf5/library.h"

#include <pthread.h>
#include <unistd.h>

/* The library's state is global, so its lock is too. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

void h5_start(void)
{
    /* After a close has failed, on a full disk, the library's exit handler would crash. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

void h5_lock(void)
{
    pthread_mutex_lock(&library_lock);
    h5_start();
}

void h5_unlock(void)
{
    pthread_mutex_unlock(&library_lock);
}

orr_status h5_open(const char *path, hid_t *file, Error *error)
{
    *file = H5I_INVALID_HID;
    if (access(path, R_OK) != 0) {
        error_format_errno(error, "cannot read '%s'", path);
        return ORR_BAD_INPUT;
    }
    h5_start();
    hid_t options = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_file_locking(options, false, true) >= 0)
        *file = H5Fopen(path, H5F_ACC_RDONLY, options);
    h5_close(&options);
    if (*file < 0)
        return error_set(error, ORR_DAMAGED, "'%s' is cut short, or is not an HDF5 file", path);
    return ORR_OK;
}

bool h5_close(hid_t *id)
{
    bool closed = *id <= 0 || H5Idec_ref(*id) >= 0;
    *id = H5I_INVALID_HID;
    return closed;
}
