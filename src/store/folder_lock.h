/* Records who is writing to a folder, as locks on the bytes of one empty file. The system releases
 * them when a process dies, however it dies. On a file system without locks every claim succeeds:
 * writers then repeat each other's work, but no two ever share a file. */
#ifndef ORRERY_STORE_FOLDER_LOCK_H
#define ORRERY_STORE_FOLDER_LOCK_H

#include "store/folder.h"

#define LOCK_NAME PRIVATE_NAME "/lock"

/* Opens `folder->lock`, and waits until no other process is setting the folder up. If a conflicting
 * writer is there, it also waits a short while for that one to exit. */
orr_status lock_begin_setup(Folder *folder, Error *error);
void lock_end_setup(const Folder *folder);

/* Takes the folder's claim; call it between the two functions above. It refuses a claim that
 * overlaps a live writer's or, if `exclusive`, any claim while another writer lives. */
orr_status lock_claim(const Folder *folder, bool exclusive, Error *error);

#endif
