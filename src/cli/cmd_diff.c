/* orrery diff: whether two canonical logs are the same, and where they part if not. */
#include <stdio.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/report.h"
#include "replay/diff.h"
#include "store/read/checksums.h"

static orr_status print_diff(Diff *diff, Canonical *a, Canonical *b, Error *error)
{
    TRY(diff_inputs(diff, a, b, error));
    size_t of_inputs = diff->differences.size;
    TRY(diff_outputs(diff, a, b, error));
    if (diff->differences.size == 0) {
        TRY(canonical_verify_checksums(a, (RunRows){0, a->runs.rows}, error));
        TRY(canonical_verify_checksums(b, (RunRows){0, b->runs.rows}, error));
        puts("same");
    } else {
        printf("A is %s\nB is %s\n%s", a->file.path, b->file.path, diff->differences.bytes);
    }
    if (of_inputs > 0 && diff->differences.size == of_inputs)
        puts("only the inputs differ: the runs, series and log rows agree");
    if (diff->notes.size > 0)
        (void)fputs(diff->notes.bytes, stdout);
    return ORR_OK;
}

static ExitCode diff_main(Invocation *call)
{
    if (!options_parse(call, NULL, 0))
        return call->exit_code;
    Error error;
    Diff diff = {0};
    Canonical *a = NULL;
    Canonical *b = NULL;
    orr_status status = canonical_open(call->operands[0], &a, &error);
    if (status == ORR_OK)
        status = canonical_open(call->operands[1], &b, &error);
    if (status == ORR_OK)
        status = print_diff(&diff, a, b, &error);
    bool differ = status == ORR_OK && diff.differences.size > 0;
    diff_free(&diff);
    canonical_close(a);
    canonical_close(b);
    return differ ? EXIT_FAULT : report_status(status, &error);
}

const Command DIFF_COMMAND = {
    .name = "diff",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "say whether two canonical logs are the same, or where they first differ",
    .example = "orrery diff out/published out/mine",
    .main = diff_main,
};
