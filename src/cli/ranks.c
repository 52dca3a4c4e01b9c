#include "cli/ranks.h"

#include "cli/report.h"
#include "cluster/protocol.h"
#include "runner/signals.h"
#include "threads/monitor.h"

ExitCode ranks_call(Invocation *call, ExitCode (*body)(Invocation *call, void *context),
                    void *context)
{
    call->started = clock_seconds();
    signals_catch();
    Error error;
    orr_status status = comm_open(&call->comm, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    call->muted = comm_rank(call->comm) != ROOT;
    ExitCode code = report_flush(body(call, context));
    comm_close(call->comm, (int)code);
    call->comm = NULL;
    return call->muted ? EXIT_DONE : code;
}

ExitCode ranks_report(const Invocation *call, orr_status status, const Error *error)
{
    bool prints = !call->muted || comm_is_broken(call->comm);
    return prints ? report_status(status, error) : report_exit_code(status);
}

ExitCode ranks_agree(const Invocation *call, orr_status status, Error *error)
{
    return ranks_report(call, protocol_agree(call->comm, status, error), error);
}
