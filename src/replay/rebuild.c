#include "replay/rebuild.h"

#include <assert.h>
#include <inttypes.h>

#include "base/plural.h"
#include "replay/row.h"

orr_status replayer_init(Replayer *replayer, const Canonical *canonical, Error *error)
{
    run_reader_init(&replayer->reader, canonical);
    replayer->backend = NULL;
    replayer->block = malloc(sizeof *replayer->block);
    replayer->params = calloc(canonical->param_count + 1, sizeof(Value));
    replayer->results = calloc(canonical->observers.result_count + 1, sizeof(Value));
    return replayer->block && replayer->params && replayer->results ? ORR_OK
                                                                    : error_no_memory(error);
}

void replayer_free(Replayer *replayer)
{
    run_reader_free(&replayer->reader);
    free(replayer->block);
    free(replayer->params);
    free(replayer->results);
}

typedef struct Rebuild {
    Replayer *replayer;
    const StoredPartition *stored;
    World *world;
    uint64_t hash;
    int64_t turn; /* of the last row applied */
} Rebuild;

static orr_status apply_block(Rebuild *rebuild, uint64_t first, Error *error)
{
    const LogBlock *block = rebuild->replayer->block;
    assert(block->count > 0);
    uint32_t at = block->count - 1;
    orr_status status = world_apply(rebuild->world, block, 0, block->count, &at, error);
    rebuild->turn = block->turn[at];
    if (status == ORR_OK && rebuild->turn > rebuild->stored->turn)
        status = error_set(error, ORR_DAMAGED, "its turn is after the partition's last");
    if (status != ORR_DAMAGED)
        return status;
    return row_locate_error(rebuild->replayer->reader.canonical, rebuild->stored, first + at,
                            rebuild->turn, error);
}

/* Applies the rows [start, end) of a branch's trunk. If there is no world yet it makes one, which
 * the caller frees, after a failure too. */
static orr_status apply_trunk(Rebuild *rebuild, uint64_t start, uint64_t end, Error *error)
{
    Replayer *replayer = rebuild->replayer;
    const StoredPartition *stored = rebuild->stored;
    if (stored->lacks_trunk)
        return error_set(error, ORR_BAD_INPUT,
                         "'%s' lacks the trunk of run %" PRIu64 ", whose first branch is not done; "
                         "`orrery replay --rerun --run %" PRIu64 " -o DIR` gives its whole log",
                         replayer->reader.canonical->file.path, stored->run, stored->run);
    if (!rebuild->world)
        rebuild->world = world_new(&replayer->reader.canonical->schema, stored->partition);
    if (!rebuild->world)
        return error_no_memory(error);
    for (uint64_t first = start; first < end; first += LOG_BLOCK_ROWS) {
        TRY(run_reader_trunk_block(&replayer->reader, first, end, replayer->block, error));
        TRY(apply_block(rebuild, first, error));
    }
    return ORR_OK;
}

/* Applies the partition's own rows [start, end), after apply_trunk. */
static orr_status apply_rows(Rebuild *rebuild, uint64_t start, uint64_t end, Error *error)
{
    assert(rebuild->stored->start <= start && start <= end && end <= rebuild->stored->end);
    Replayer *replayer = rebuild->replayer;
    const StoredPartition *stored = rebuild->stored;
    for (uint64_t first = start; first < end; first += LOG_BLOCK_ROWS) {
        orr_status status = run_reader_block(&replayer->reader, first, end, replayer->block, error);
        if (status != ORR_OK)
            return error_set(error, status,
                             "%s, in run %" PRIu64 ", partition %u, from turn %" PRId64 " on",
                             error->text, stored->run, stored->partition, rebuild->turn);
        TRY(apply_block(rebuild, first, error));
        rebuild->hash = log_hash(rebuild->hash, replayer->block);
    }
    return ORR_OK;
}

static orr_status hash_mismatch(const Rebuild *rebuild, const char *what, uint64_t found,
                                uint64_t expected, Error *error)
{
    const StoredPartition *stored = rebuild->stored;
    return file_view_damaged(
        &rebuild->replayer->reader.canonical->file, error,
        "run %" PRIu64 ", partition %u, the %" PRIu64 " row%s of /log from row %" PRIu64
        " (turn 0 to turn %" PRId64 "): %s is %016" PRIx64 ", but /log_index has %016" PRIx64,
        stored->run, stored->partition, stored->end - stored->start,
        plural(stored->end - stored->start), stored->start, stored->turn, what, found, expected);
}

static orr_status check_hashes(const Rebuild *rebuild, Error *error)
{
    const StoredPartition *stored = rebuild->stored;
    if (rebuild->hash != stored->hash)
        return hash_mismatch(rebuild, "their hash", rebuild->hash, stored->hash, error);
    uint64_t state = stored->failed ? 0 : world_state_hash(rebuild->world);
    if (state != stored->state_hash)
        return hash_mismatch(rebuild, "the state hash that they lead to", state, stored->state_hash,
                             error);
    return ORR_OK;
}

orr_status rebuild_verify(Replayer *replayer, const StoredPartition *stored, Error *error)
{
    Rebuild rebuild = {.replayer = replayer, .stored = stored};
    orr_status status = apply_trunk(&rebuild, stored->trunk_start, stored->trunk_end, error);
    if (status == ORR_OK)
        status = apply_rows(&rebuild, stored->start, stored->end, error);
    if (status == ORR_OK)
        status = check_hashes(&rebuild, error);
    world_free(rebuild.world);
    return status;
}

orr_status rebuild_until(Replayer *replayer, const StoredPartition *stored, int64_t turn,
                         RebuiltWorld *rebuilt, Error *error)
{
    Cursor *log = &replayer->reader.log;
    uint64_t start = stored->start + rebuilt->rows;
    uint64_t end = cursor_search(log, LOG_COLUMN_TURN, start, stored->end, turn + 1);
    TRY(cursor_status(log, error));
    Cursor *trunk = &replayer->reader.trunk_log;
    uint64_t trunk_start = stored->trunk_start + rebuilt->trunk_rows;
    uint64_t trunk_end =
        cursor_search(trunk, LOG_COLUMN_TURN, trunk_start, stored->trunk_end, turn + 1);
    TRY(cursor_status(trunk, error));
    Rebuild rebuild = {.replayer = replayer, .stored = stored, .world = rebuilt->world};
    orr_status status = apply_trunk(&rebuild, trunk_start, trunk_end, error);
    if (status == ORR_OK)
        status = apply_rows(&rebuild, start, end, error);
    *rebuilt = (RebuiltWorld){rebuild.world, end - stored->start, trunk_end - stored->trunk_start};
    return status;
}
