#include "replay/state.h"

/* One partition of a run, on its way from turn to turn. */
typedef struct Playback {
    Replayer *replayer;
    const Experiment *experiment;
    StoredPartition stored;
    RebuiltWorld rebuilt;
    Partition *executed;
} Playback;

static orr_status execute_until(Playback *playback, int64_t turn, Error *error)
{
    if (!playback->executed) {
        Value *params = playback->replayer->params;
        Run run = experiment_run(playback->experiment, playback->stored.run, params);
        TRY(experiment_expect_run(playback->experiment, run, params, error));
        RunOptions options = {
            .params = params, .log = LOG_NONE, .backend = playback->replayer->backend};
        TRY(experiment_start_partition(playback->experiment, run, playback->stored.partition,
                                       options, &playback->executed, error));
    }
    if (playback->stored.failed && turn >= playback->stored.turn) {
        TRY(partition_advance(playback->executed, playback->stored.turn - 1, INT64_MAX, error));
        partition_keep_order(playback->executed);
    }
    TRY(partition_advance(playback->executed, turn, INT64_MAX, error));
    return partition_ran_out_of_memory(playback->executed) ? error_no_memory(error) : ORR_OK;
}

/* Whether the model may have links that the log lacks. */
static bool has_links(const Model *model)
{
    for (uint32_t machine = 0; machine < model->schema.machine_count; machine++)
        if (model_has_network_topology(model, machine))
            return true;
    return model->schema.network_count > 0;
}

static orr_status take_snapshot(Playback *playback, int64_t turn, Snapshot *snapshot, Error *error)
{
    const Experiment *experiment = playback->experiment;
    bool has_log = playback->replayer->reader.canonical->log_level != LOG_NONE;
    if (has_log)
        TRY(rebuild_until(playback->replayer, &playback->stored, turn, &playback->rebuilt, error));
    if (!has_log || (experiment && has_links(experiment->model)))
        TRY(execute_until(playback, has_log ? 0 : turn, error));
    const World *executed = playback->executed ? partition_world(playback->executed) : NULL;
    *snapshot = (Snapshot){playback->stored.run,
                           playback->stored.partition,
                           turn,
                           has_log ? playback->rebuilt.world : executed,
                           executed,
                           playback->executed};
    return ORR_OK;
}

orr_status state_visit_turns(Replayer *replayer, const Experiment *experiment, uint64_t row,
                             uint32_t partition, TurnList turns, SnapshotVisitor *visit,
                             const void *context, Error *error)
{
    Playback playback = {.replayer = replayer, .experiment = experiment};
    orr_status status =
        run_reader_partition(&replayer->reader, row, partition, &playback.stored, error);
    for (size_t i = 0; i < turns.count && status == ORR_OK; i++) {
        Snapshot snapshot;
        status = take_snapshot(&playback, turns.items[i], &snapshot, error);
        if (status == ORR_OK)
            status = visit(context, &snapshot, error);
    }
    partition_free(playback.executed);
    world_free(playback.rebuilt.world);
    return status;
}

orr_status state_visit(Replayer *replayer, const Experiment *experiment, uint64_t row, int64_t turn,
                       SnapshotVisitor *visit, const void *context, Error *error)
{
    for (uint32_t i = 0; i < replayer->reader.canonical->partition_count; i++)
        TRY(state_visit_turns(replayer, experiment, row, i, (TurnList){&turn, 1}, visit, context,
                              error));
    return ORR_OK;
}
