#include "replay/state.h"

/* The caller frees the partition, after a failure too. */
static orr_status execute_until(Replayer *replayer, const Experiment *experiment,
                                const Snapshot *snapshot, int64_t turn, Partition **partition,
                                Error *error)
{
    Run run = experiment_run(experiment, snapshot->run, replayer->params);
    TRY(experiment_expect_run(experiment, run, replayer->params, error));
    RunOptions options = {.seed = run.seed, .params = replayer->params, .log = LOG_NONE};
    TRY(partition_new(run.variant->model, snapshot->partition, &options, partition, error));
    TRY(partition_advance(*partition, turn, INT64_MAX, error));
    return partition_ran_out_of_memory(*partition) ? error_no_memory(error) : ORR_OK;
}

orr_status state_visit(Replayer *replayer, const Experiment *experiment, uint64_t row, int64_t turn,
                       SnapshotVisitor *visit, const void *context, Error *error)
{
    orr_status status = ORR_OK;
    bool has_log = replayer->reader.canonical->log_level != LOG_NONE;
    for (uint32_t i = 0; i < replayer->reader.canonical->partition_count && status == ORR_OK; i++) {
        StoredPartition stored;
        TRY(run_reader_partition(&replayer->reader, row, i, &stored, error));
        Snapshot snapshot = {.run = stored.run, .partition = i, .turn = turn};
        Partition *partition = NULL;
        World *world = NULL;
        if (has_log)
            status = rebuild_until(replayer, &stored, turn, &world, error);
        if (status == ORR_OK &&
            (!has_log || (experiment && experiment->model->schema.network_count > 0)))
            status = execute_until(replayer, experiment, &snapshot, has_log ? 0 : turn, &partition,
                                   error);
        if (status == ORR_OK) {
            snapshot.fixed_links = partition ? partition_world(partition) : NULL;
            snapshot.world = has_log ? world : snapshot.fixed_links;
            status = visit(context, &snapshot, error);
        }
        partition_free(partition);
        world_free(world);
    }
    return status;
}
