#include "replay/verify_pool.h"

#include "threads/parallel.h"

typedef struct VerifyPool {
    Verifier *verifiers;
    BatchCheck *check;
    const void *context;
} VerifyPool;

static orr_status check_batch(void *context, uint32_t thread, uint64_t batch, Error *error)
{
    const VerifyPool *pool = context;
    Verifier *verifier = &pool->verifiers[thread];
    orr_status status = pool->check(pool->context, verifier, batch, error);
    if (status != ORR_OK)
        verifier->findings.faulty_row = verifier->row;
    return status;
}

static void findings_add(Findings *total, const Findings *part)
{
    total->runs += part->runs;
    total->failed_runs += part->failed_runs;
    total->passed_over += part->passed_over;
    total->without_trunk += part->without_trunk;
    total->log_rows += part->log_rows;
    if (part->faulty_row < total->faulty_row)
        total->faulty_row = part->faulty_row;
}

orr_status verify_pool_run(const Canonical *canonical, uint32_t threads, uint64_t count,
                           BatchCheck *check, const void *context, Findings *findings, Error *error)
{
    *findings = (Findings){.faulty_row = UINT64_MAX};
    if (threads > count)
        threads = (uint32_t)count;
    VerifyPool pool = {aligned_alloc(_Alignof(Verifier), threads * sizeof(Verifier)), check,
                       context};
    if (!pool.verifiers)
        return error_no_memory(error);
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < threads; i++) {
        pool.verifiers[i] = (Verifier){.findings = *findings};
        if (status == ORR_OK)
            status = replayer_init(&pool.verifiers[i].replayer, canonical, error);
    }
    if (status == ORR_OK)
        status = parallel_for(threads, count, check_batch, &pool, error);
    for (uint32_t i = 0; i < threads; i++) {
        findings_add(findings, &pool.verifiers[i].findings);
        replayer_free(&pool.verifiers[i].replayer);
    }
    free(pool.verifiers);
    return status;
}
