#include "runner/trunk.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "job/branch.h"
#include "runner/signals.h"
#include "store/parts/trunk_file.h"

#define FIRST_PAUSE_SECONDS 1e-3
#define LONGEST_PAUSE_SECONDS 0.1

static void unlock(TrunkShare *share)
{
    if (share->lock >= 0)
        close(share->lock);
    share->lock = -1;
}

static uint64_t partition_bit(const TrunkShare *share)
{
    return UINT64_C(1) << experiment_task(share->config->experiment, share->task).partition % 64;
}

static bool must_stop(const TrunkShare *share)
{
    return share->queue->stop != STOP_NONE || signals_caught() ||
           clock_seconds() >= share->config->deadline;
}

/* The file is looked for again under the lock, since its last holder may just have saved it. */
static bool try_to_take(TrunkShare *share, TrunkFileState *state)
{
    const char *folder = share->config->folder;
    *state = trunk_file_state(folder, share->task);
    if (*state != TRUNK_FILE_ABSENT || !trunk_file_try_lock(folder, share->task, &share->lock))
        return false;
    *state = trunk_file_state(folder, share->task);
    if (*state != TRUNK_FILE_ABSENT)
        unlock(share);
    return *state == TRUNK_FILE_ABSENT;
}

/* A trunk that is stuck would time out for one branch after another, so none waits for longer than
 * it may run. */
static TrunkStep await_trunk(TrunkShare *share)
{
    double give_up_at = clock_seconds() + share->config->timeout, pause = FIRST_PAUSE_SECONDS;
    TrunkFileState state;
    while (!try_to_take(share, &state)) {
        if (state == TRUNK_FILE_SAVED)
            return TRUNK_LOAD;
        if (state == TRUNK_FILE_FORGONE || clock_seconds() >= give_up_at)
            break;
        if (must_stop(share))
            return TRUNK_STOP;
        nanosleep(&(struct timespec){.tv_nsec = (long)(pause * 1e9)}, NULL);
        pause = fmin(pause * 1.25, LONGEST_PAUSE_SECONDS);
    }
    return TRUNK_EXECUTE;
}

TrunkStep trunk_join(TrunkShare *share, uint64_t task, Partition *partition)
{
    const Experiment *experiment = share->config->experiment;
    Task own = experiment_task(experiment, task);
    share->task =
        experiment_first_branch(experiment, own.run) * experiment->model->partition_count +
        own.partition;
    share->lock = -1;
    bool is_resumed = partition_turn(partition) >= 0;
    bool logs_trunk = share->task == task && experiment->log != LOG_NONE;
    TrunkStep step = TRUNK_EXECUTE;
    bool seems_quick = share->quick & partition_bit(share) &&
                       trunk_file_state(share->config->folder, share->task) != TRUNK_FILE_SAVED;
    if (is_resumed || (logs_trunk && !seems_quick))
        (void)try_to_take(share, &(TrunkFileState){0});
    else if (!seems_quick)
        step = await_trunk(share);
    share->is_executing = step == TRUNK_EXECUTE;
    share->cpu_at_start = is_resumed ? -INFINITY : thread_cpu_seconds();
    return step;
}

static void save_trunk(TrunkShare *share, Partition *partition)
{
    const WorkerConfig *config = share->config;
    Error error;
    if (trunk_file_state(config->folder, share->task) == TRUNK_FILE_SAVED ||
        trunk_file_write(config->experiment, config->folder, share->task, partition, &error) ==
            ORR_OK)
        return;
    work_queue_notice(share->queue, NOTICE_WARNING,
                      "each branch must execute the trunk of run %" PRIu64 " again: %s",
                      experiment_task(config->experiment, share->task).run, error.text);
    trunk_file_forgo(config->folder, share->task);
}

/* Whether an execution that has ended shows how every other would end. */
static bool end_is_final(const Partition *partition)
{
    return !partition_was_interrupted(partition) && !partition_ran_out_of_memory(partition) &&
           !partition_needs_redo(partition, &(Redo){0});
}

/* A branch that is being executed again notes in its state how far it has printed, beyond the
 * trunk. Another branch that loaded that state would leave out lines of its own. */
static bool is_at_end_of_trunk(const Partition *partition, const Branching *branch)
{
    return partition_turn(partition) == branch->at &&
           partition_printed(partition).turn <= branch->at;
}

/* A trunk that ends or fails leaves no state, and does the same for each of its branches. */
static void publish(TrunkShare *share, Partition *partition)
{
    const Branching *branch = &share->config->experiment->branch;
    bool ended = partition_ended(partition);
    bool is_over = ended ? end_is_final(partition) : is_at_end_of_trunk(partition, branch);
    if (!is_over)
        return;
    bool was_quick = thread_cpu_seconds() - share->cpu_at_start < QUICK_TRUNK_SECONDS;
    share->quick =
        was_quick ? share->quick | partition_bit(share) : share->quick & ~partition_bit(share);
    if (was_quick || branch->arms * branch->futures == 1)
        return;
    if (ended)
        trunk_file_forgo(share->config->folder, share->task);
    else
        save_trunk(share, partition);
}

void trunk_leave(TrunkShare *share, Partition *partition)
{
    if (!share->is_executing)
        return;
    publish(share, partition);
    unlock(share);
    share->is_executing = false;
}
