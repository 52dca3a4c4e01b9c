/* Sorts the old runs by key, and looks each of the new experiment's up among them. */
#include "store/reuse/source.h"

#include "numeric/stream.h"

typedef struct KeyedRun {
    RunKey key;
    uint64_t position;
} KeyedRun;

typedef struct RunIndex {
    ARRAY(KeyedRun) runs; /* by key */
    uint64_t replicates;  /* more than any of theirs */
} RunIndex;

/* A failure that was no cutoff is the model's own, and would recur. A version of Orrery with other
 * rules may word it differently, though. */
static orr_status is_reusable(ReuseSource *source, const OldRun *run, const Experiment *current,
                              bool *reusable, Error *error)
{
    const char *failure = NULL;
    if (run->failure && failure_cutoff(run->failure) == CUTOFF_NONE &&
        source->experiment->model->revision == current->model->revision)
        TRY(failure_rewrite(&source->failures, run->failure, &failure, error));
    *reusable = !run->failure || failure;
    return ORR_OK;
}

static orr_status index_runs(ReuseSource *source, const Experiment *current, RunIndex *index,
                             Error *error)
{
    OldRun run;
    for (uint64_t position = 0;; position = run.position + 1) {
        TRY(source->runs->read_run(source->runs, position, &run, error));
        if (run.position == NO_OLD_RUN)
            return ORR_OK;
        bool reusable;
        KeyedRun keyed = {.position = run.position};
        TRY(is_reusable(source, &run, current, &reusable, error));
        if (!reusable || !run_keys_get(&source->keys, run.index, &keyed.key))
            continue;
        if (!array_push(&index->runs, keyed))
            return error_no_memory(error);
        uint64_t replicate = run.index % source->experiment->replicates;
        if (replicate >= index->replicates)
            index->replicates = replicate + 1;
    }
}

static int compare_matches(const void *a, const void *b)
{
    const RunMatch *left = a, *right = b;
    if (left->position != right->position)
        return left->position < right->position ? -1 : 1;
    return (left->run > right->run) - (left->run < right->run);
}

/* An adaptive job may allow vastly more replicates than were ever run. Those have other seeds, so
 * they are not looked up. */
static orr_status match_runs(ReuseSource *source, RunIndex *index, RunKeys *current,
                             RunRange wanted, Error *error)
{
    const Experiment *experiment = current->experiment;
    qsort(index->runs.items, index->runs.count, sizeof(KeyedRun), run_key_compare);
    for (uint64_t run = wanted.first; run < wanted.end; run++) {
        RunKey key;
        const KeyedRun *old = NULL;
        uint64_t replicate = run % experiment->replicates;
        if (experiment->adaptive && replicate >= index->replicates)
            run += experiment->replicates - replicate - 1;
        else if (run_keys_get(current, run, &key))
            old = bsearch(&key, index->runs.items, index->runs.count, sizeof *old, run_key_compare);
        if (old && !array_push(&source->matches, (RunMatch){old->position, run}))
            return error_no_memory(error);
    }
    if (source->matches.count > 0)
        qsort(source->matches.items, source->matches.count, sizeof(RunMatch), compare_matches);
    else
        source->obstacle = "its runs have other params, seeds or last turns";
    return ORR_OK;
}

/* Runs with the same key count once, since only one of them is ever matched. */
static uint64_t count_unmatched(const ReuseSource *source, const RunIndex *index)
{
    uint64_t count = 0;
    const KeyedRun *runs = index->runs.items;
    for (size_t i = 0; i < index->runs.count; i++)
        count += i == 0 || run_key_compare(&runs[i], &runs[i - 1]) != 0;
    const RunMatch *matches = source->matches.items;
    for (size_t i = 0; i < source->matches.count; i++)
        count -= i == 0 || matches[i].position != matches[i - 1].position;
    return count;
}

static orr_status find_matches(ReuseSource *source, RunKeys *current, RunRange wanted, Error *error)
{
    RunIndex index = {0};
    orr_status status = index_runs(source, current->experiment, &index, error);
    if (status == ORR_OK && index.runs.count > 0)
        status = match_runs(source, &index, current, wanted, error);
    else
        source->obstacle = "it has no finished run that can be kept";
    if (status == ORR_OK)
        source->unmatched = count_unmatched(source, &index);
    array_free(&index.runs);
    return status;
}

_Static_assert(LOG_NONE < LOG_CHANGES && LOG_CHANGES < LOG_FULL, "a higher level logs more");

static const char *find_obstacle(const ReuseSource *source, const RunKeys *current)
{
    const char *obstacle = run_keys_obstacle(&source->keys, current);
    if (obstacle)
        return obstacle;
    if (source->experiment->log < current->experiment->log)
        return "its log level is lower than this job's";
    if (current->experiment->metrics &&
        source->experiment->model->regime.batching != current->experiment->model->regime.batching)
        return "its batching differs, which shows in the metrics";
    return NULL;
}

static orr_status read_stream_version(const char *path, int64_t *version, Error *error)
{
    FileView file;
    orr_status status = file_view_open(&file, path, error);
    if (status == ORR_OK)
        status = file_view_number(&file, "stream_version", version, error);
    file_view_close(&file);
    return status;
}

orr_status reuse_source_open(ReuseSource *source, const char *file, const char *parts_folder,
                             RunKeys *current, RunRange wanted, Error *error)
{
    *source = (ReuseSource){.failures = {.from = &source->keys.tree, .to = &current->tree},
                            .unmatched = UNCOUNTED};
    int64_t stream_version;
    TRY(canonical_read_experiment(file, NULL, NULL, &source->experiment, error));
    TRY(read_stream_version(file, &stream_version, error));
    TRY(run_keys_init(&source->keys, source->experiment, error));
    source->obstacle = stream_version == STREAM_VERSION
                           ? find_obstacle(source, current)
                           : "it was made with another version of the random streams";
    if (source->obstacle)
        return ORR_OK;
    TRY(parts_folder ? old_parts_open(parts_folder, source->experiment, &source->runs, error)
                     : old_log_open(file, source->experiment, &source->runs, error));
    if (current->experiment->metrics && !source->runs->has_slots)
        source->obstacle = "it lacks each run's metrics, which this job asks for";
    return source->obstacle ? ORR_OK : find_matches(source, current, wanted, error);
}

void reuse_source_free(ReuseSource *source)
{
    array_free(&source->matches);
    failure_rewriter_free(&source->failures);
    if (source->runs)
        source->runs->close(source->runs);
    run_keys_free(&source->keys);
    experiment_free(source->experiment);
}
