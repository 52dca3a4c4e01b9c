#include "replay/crew.h"

#include "runner/parallel.h"

typedef struct Crew {
    Checker *checkers;
    BatchCheck *check;
    const void *context;
} Crew;

static orr_status check_batch(void *context, uint32_t thread, uint64_t batch, Error *error)
{
    const Crew *crew = context;
    Checker *checker = &crew->checkers[thread];
    orr_status status = crew->check(crew->context, checker, batch, error);
    if (status != ORR_OK)
        checker->findings.faulty_row = checker->row;
    return status;
}

static void findings_add(Findings *total, const Findings *part)
{
    total->runs += part->runs;
    total->failed_runs += part->failed_runs;
    total->log_rows += part->log_rows;
    if (part->faulty_row < total->faulty_row)
        total->faulty_row = part->faulty_row;
}

orr_status crew_check(const Canonical *canonical, uint32_t threads, uint64_t count,
                      BatchCheck *check, const void *context, Findings *findings, Error *error)
{
    *findings = (Findings){.faulty_row = UINT64_MAX};
    if (threads > count)
        threads = (uint32_t)count;
    Crew crew = {aligned_alloc(_Alignof(Checker), threads * sizeof(Checker)), check, context};
    if (!crew.checkers)
        return error_no_memory(error);
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < threads; i++) {
        crew.checkers[i] = (Checker){.findings = *findings};
        if (status == ORR_OK)
            status = replayer_init(&crew.checkers[i].replayer, canonical, error);
    }
    if (status == ORR_OK)
        status = parallel_for(threads, count, check_batch, &crew, error);
    for (uint32_t i = 0; i < threads; i++) {
        findings_add(findings, &crew.checkers[i].findings);
        replayer_free(&crew.checkers[i].replayer);
    }
    free(crew.checkers);
    return status;
}
