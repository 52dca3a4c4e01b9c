/* What every Orrery function that can fail returns. */
#ifndef ORRERY_STATUS_H
#define ORRERY_STATUS_H

/* Later versions may add to these: take any that you do not know as a failure. */
typedef enum orr_status {
    ORR_OK = 0,
    ORR_BAD_INPUT = 1,    /* a mistake in a file, an argument or a call; nothing ran */
    ORR_RUN_FAILED = 2,   /* the model did something impossible, or passed a limit */
    ORR_NO_MEMORY = 3,    /* an allocation failed */
    ORR_SYSTEM = 4,       /* the machine failed us: a disk, a thread, a compiler */
    ORR_DAMAGED = 5,      /* a stored file is not what Orrery wrote */
    ORR_WAKE_DEFERRED = 6 /* the entity asked to step is asleep */
} orr_status;

enum { ORR_ERROR_SIZE = 2048 };

/* Why a call failed, as text for a person, with no final newline. A function fills it whenever it
 * does not return ORR_OK. It may be NULL; any other NULL is ORR_BAD_INPUT, unless the function's
 * contract allows it. */
typedef struct orr_error {
    char text[ORR_ERROR_SIZE];
} orr_error;

#endif
