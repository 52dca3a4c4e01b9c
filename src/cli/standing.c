#include "cli/standing.h"

#include "store/canonical_read_runs.h"

static orr_status count_runs(RunReader *reader, Census *census, Error *error)
{
    *census = (Census){.done = reader->canonical->runs.rows};
    for (uint64_t row = 0; row < census->done; row++) {
        StoredRun run;
        TRY(run_reader_run(reader, row, &run, error));
        census->failed += run.failed;
    }
    return ORR_OK;
}

orr_status standing_of_finished(const char *folder, Census *census, Error *error)
{
    Canonical *canonical;
    TRY(canonical_open(folder, &canonical, error));
    RunReader reader;
    run_reader_init(&reader, canonical);
    orr_status status = count_runs(&reader, census, error);
    run_reader_free(&reader);
    canonical_close(canonical);
    return status;
}

orr_status standing_experiment(const char *folder, Experiment **experiment, Error *error)
{
    Path file;
    bool finished;
    TRY(folder_find_inputs(folder, &file, &finished, error));
    return canonical_read_experiment(file.text, NULL, NULL, experiment, error);
}
