#include "cli/ranks.h"

#include "cli/report.h"
#include "cluster/protocol.h"
#include "runner/monitor.h"
#include "runner/signals.h"

ExitCode ranks_call(Call *call, ExitCode (*body)(Call *call, void *context), void *context)
{
    call->started = clock_seconds();
    signals_catch();
    Error error;
    orr_status status = link_open(&call->link, &error);
    if (status != ORR_OK)
        return report_status(status, &error);
    call->muted = link_rank(call->link) != ROOT;
    ExitCode code = report_flush(body(call, context));
    link_close(call->link, (int)code);
    call->link = NULL;
    return call->muted ? EXIT_DONE : code;
}

ExitCode ranks_report(const Call *call, orr_status status, const Error *error)
{
    bool speaks = !call->muted || link_is_broken(call->link);
    return speaks ? report_status(status, error) : report_exit_code(status);
}

ExitCode ranks_agree(const Call *call, orr_status status, Error *error)
{
    return ranks_report(call, protocol_agree(call->link, status, error), error);
}
