/* Who is writing to a folder, as locks on bytes of one empty file. The system releases them when a
 * process dies, however it does. On a file system without locks every claim succeeds: writers then
 * repeat each other's work, but no two ever share a file. */
#ifndef ORRERY_STORE_FOLDER_LOCK_H
#define ORRERY_STORE_FOLDER_LOCK_H

#include "store/folder.h"

#define LOCK_NAME PRIVATE_NAME "/lock"

/* Sets `folder->lock`, and waits until no other process is setting the folder up. It gives a writer
 * that is in the way a moment to go. */
orr_status lock_begin_setup(Folder *folder, Error *error);
void lock_end_setup(const Folder *folder);

/* Between the two. Refuses a claim that overlaps a live writer's, or if `alone`, any company. */
orr_status lock_claim(const Folder *folder, bool exclusive, Error *error);

#endif
