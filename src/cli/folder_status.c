#include "cli/folder_status.h"

#include "replay/summary.h"

bool folder_status_is_finished(const char *folder)
{
    Path file;
    bool finished;
    Error ignored;
    return folder_find_inputs(folder, &file, &finished, &ignored) == ORR_OK && finished;
}

orr_status folder_status_count_finished(const char *folder, RunCounts *counts, Error *error)
{
    Canonical *canonical;
    TRY(canonical_open(folder, &canonical, error));
    LogSummary summary = {0};
    orr_status status = log_summary_read(&summary, canonical, error);
    *counts = (RunCounts){.done = canonical->runs.rows,
                          .failed = summary.failed,
                          .timed_out = summary.timed_out,
                          .partial = canonical->partial};
    log_summary_free(&summary);
    canonical_close(canonical);
    return status;
}

orr_status folder_status_read_experiment(const char *folder, Experiment **experiment, Error *error)
{
    Path file;
    bool finished;
    TRY(folder_find_inputs(folder, &file, &finished, error));
    return canonical_read_experiment(file.text, NULL, NULL, experiment, error);
}
