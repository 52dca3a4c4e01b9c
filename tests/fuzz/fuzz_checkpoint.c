/* Checkpoints as read back, and the run that follows. The input is a list of edits to a true
 * checkpoint, which reaches far deeper than raw bytes would, and cannot go stale:
 *
 *     variant, turn, then for each edit: operation, word (2 bytes), operand (8 bytes) */
#include <stdlib.h>
#include <string.h>

#include "engine/engine.h"
#include "fuzz/fuzz.h"
#include "fuzz/menagerie.h"

enum { HEADER_BYTES = 2, EDIT_BYTES = 11, WORD = 8, LAST_STOP = 30 };

/* The variant's bit beyond those of the model. The metrics take most of a checkpoint's words. */
enum { WITH_METRICS = MENAGERIE_VARIANTS, VARIANTS = 2 * MENAGERIE_VARIANTS };

typedef enum Operation { SET, SET_SMALL, ADD, COPY, INSERT, REMOVE, CUT, OPERATIONS } Operation;

static orr_status discard_block(void *context, const LogBlock *block, Error *error)
{
    (void)context, (void)block, (void)error;
    return ORR_OK;
}

static Partition *start(unsigned variant)
{
    static LogBlock block;
    const Model *model = menagerie(variant);
    const Value params[] = {model->params[0].value, model->params[1].value};
    RunOptions options = {.seed = 1,
                          .params = params,
                          .log = LOG_FULL,
                          .sink = {&block, discard_block, NULL},
                          .metrics = variant & WITH_METRICS};
    Error error;
    Partition *partition = NULL;
    if (partition_new(model, 0, &options, &partition, &error) != ORR_OK)
        abort();
    return partition;
}

static const Buffer *saved_at(unsigned variant, int64_t turn)
{
    static Buffer known[VARIANTS][LAST_STOP];
    Buffer *checkpoint = &known[variant][turn];
    if (checkpoint->size > 0)
        return checkpoint;
    Error error;
    Partition *partition = start(variant);
    if (partition_advance(partition, turn, INT64_MAX, &error) != ORR_OK ||
        partition_save(partition, checkpoint, &error) != ORR_OK)
        abort();
    partition_free(partition);
    return checkpoint;
}

static void edit(Buffer *checkpoint, const uint8_t *bytes)
{
    size_t words = checkpoint->size / WORD;
    size_t at = (bytes[1] | (size_t)bytes[2] << 8) % words * WORD;
    uint64_t word, operand;
    memcpy(&word, checkpoint->bytes + at, WORD);
    memcpy(&operand, bytes + 3, WORD);
    switch ((Operation)(bytes[0] % OPERATIONS)) {
    case SET_SMALL: operand = (uint64_t)(int8_t)operand; break;
    case ADD: operand = word + (uint64_t)(int8_t)operand; break;
    case COPY: memcpy(&operand, checkpoint->bytes + operand % words * WORD, WORD); break;
    case INSERT:
        buffer_put_u64(checkpoint, 0);
        memmove(checkpoint->bytes + at + WORD, checkpoint->bytes + at,
                checkpoint->size - at - WORD);
        break;
    case REMOVE:
        checkpoint->size -= WORD;
        memmove(checkpoint->bytes + at, checkpoint->bytes + at + WORD, checkpoint->size - at);
        return;
    case CUT: checkpoint->size = at + operand % WORD; return;
    default: break;
    }
    memcpy(checkpoint->bytes + at, &operand, WORD);
}

/* From a copy of just the right size, so that a sanitizer sees any read past its end. */
static orr_status resume(unsigned variant, const Buffer *checkpoint)
{
    Error error;
    char *bytes = malloc(checkpoint->size + !checkpoint->size);
    if (!bytes)
        abort();
    Reader reader = {.next = memcpy(bytes, checkpoint->bytes, checkpoint->size),
                     .left = checkpoint->size};
    Partition *partition = start(variant);
    orr_status status = partition_load(partition, &reader, &error);
    free(bytes);
    if (status == ORR_OK) {
        if (partition_advance(partition, INT64_MAX, INT64_MAX, &error) != ORR_OK)
            abort();
        (void)partition_outcome(partition);
    }
    partition_free(partition);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    unsigned variant = data[0] % VARIANTS;
    const Buffer *saved = saved_at(variant, data[1] % LAST_STOP);
    Buffer checkpoint = {0};
    buffer_put(&checkpoint, saved->bytes, saved->size);
    size_t at = HEADER_BYTES;
    for (; at + EDIT_BYTES <= size && checkpoint.size >= WORD; at += EDIT_BYTES)
        edit(&checkpoint, data + at);
    if (resume(variant, &checkpoint) != ORR_OK && at == HEADER_BYTES)
        abort();
    buffer_free(&checkpoint);
    return 0;
}
