/* The revisions of the rules by which inputs become results. A correction that changes what some
 * experiment gives applies from a new revision on, and the old behaviour stays behind a test such
 * as `model->revision >= REVISION_2`. Stored work is executed again, or resumed, under the revision
 * that began it. docs/reference/format.md lists what each one changed. */
#ifndef ORRERY_MODEL_REVISION_H
#define ORRERY_MODEL_REVISION_H

typedef enum Revision {
    REVISION_1 = 1, /* Orrery 0.1.0 */
    REVISION_2,
    REVISION_LATEST = REVISION_2
} Revision;

#endif
