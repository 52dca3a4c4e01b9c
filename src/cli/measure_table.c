#include "cli/measure_table.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/plural.h"
#include "cli/output_format.h"
#include "cli/report.h"
#include "cli/units.h"
#include "replay/measure.h"
#include "store/csv_text.h"

static orr_status print_header(const NewMeasures *measures, bool has_futures, Error *error)
{
    Buffer line = {0};
    buffer_format(&line, "run,point,replicate%s", has_futures ? ",future" : "");
    for (uint32_t i = 0; i < measures->count; i++) {
        buffer_put(&line, ",", 1);
        csv_put_text(&line, measures->results[i].name);
    }
    bool failed = line.failed;
    if (!failed)
        puts(line.bytes);
    buffer_free(&line);
    return failed ? error_no_memory(error) : ORR_OK;
}

static void print_row(const NewMeasures *measures, bool has_futures, uint64_t place, Run run)
{
    printf("%" PRIu64 ",%" PRIu64 ",%" PRIu64, run.index, run.point, run.replicate);
    if (has_futures)
        printf(",%" PRIu64, run.future);
    for (uint32_t i = 0; i < measures->count; i++) {
        putchar(',');
        if (measures->known[place])
            output_print_value(OUTPUT_CSV, show_as_of(measures->results[i].type),
                               measures->values[place * measures->count + i]);
    }
    putchar('\n');
}

static orr_status print_rows(const NewMeasures *measures, bool has_futures, RunReader *reader,
                             RunRows rows, uint64_t *failures, Error *error)
{
    TRY(print_header(measures, has_futures, error));
    for (uint64_t place = 0; place < measures->run_count && !ferror(stdout); place++) {
        StoredRun stored;
        TRY(run_reader_run(reader, rows.first + place, &stored, error));
        print_row(measures, has_futures, place, stored.run);
        if (measures->failures[place] && ++*failures == 1)
            report_warning("run %" PRIu64 " could not be measured: %s", stored.run.index,
                           measures->failures[place]);
    }
    if (*failures > 1)
        report_warning("nor could %" PRIu64 " more run%s", *failures - 1, plural(*failures - 1));
    return ORR_OK;
}

ExitCode measure_table_print(const Canonical *canonical, Experiment *experiment, RunRows rows,
                             const WordList *definitions, uint32_t threads)
{
    NewMeasures measures = {0};
    RunReader reader;
    Error error;
    uint64_t failures = 0;
    run_reader_init(&reader, canonical);
    orr_status status =
        measures_compile(&measures, experiment, definitions->items, definitions->count, &error);
    if (status == ORR_OK)
        status = measures_take(&measures, canonical, experiment, rows, threads, &error);
    if (status == ORR_OK)
        status = print_rows(&measures, experiment->branch.is_on, &reader, rows, &failures, &error);
    run_reader_free(&reader);
    measures_free(&measures);
    return status == ORR_OK && failures > 0 ? EXIT_RUNS_FAILED : report_status(status, &error);
}
