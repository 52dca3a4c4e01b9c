#include "engine/outcome.h"

#include <string.h>

#include "base/hash.h"

/* The text is "PLACE: MOMENT: CAUSE (in the call at PLACE)", where all but the cause may be
 * missing. A place has colons of its own, so it is never taken for the moment, whatever its file is
 * called. The search goes from the left, since a cause may quote any words of the model's. */
static const char *find_cause(const char *failure)
{
    for (const char *piece = failure, *end; (end = strstr(piece, ": ")); piece = end + 2)
        if (strchr(piece, ':') == end &&
            (strncmp(piece, "turn ", 5) == 0 || strncmp(piece, "time ", 5) == 0))
            return end + 2;
    return failure;
}

static bool has_cause(const char *failure, const char *cause)
{
    const char *found = find_cause(failure);
    size_t length = strlen(cause);
    return strncmp(found, cause, length) == 0 &&
           (!found[length] || strncmp(found + length, BEFORE_CALL, strlen(BEFORE_CALL)) == 0);
}

Cutoff failure_cutoff(const char *failure)
{
    if (has_cause(failure, CAUSE_TIMED_OUT))
        return CUTOFF_TIME;
    return has_cause(failure, CAUSE_OUT_OF_MEMORY) ? CUTOFF_MEMORY : CUTOFF_NONE;
}

void counters_add(Counters *total, const Counters *part)
{
    total->steps += part->steps;
    total->messages_delivered += part->messages_delivered;
    total->messages_dropped += part->messages_dropped;
    total->mailbox_drops += part->mailbox_drops;
    total->cascade_loops_detected += part->cascade_loops_detected;
}

void run_totals_add(RunTotals *totals, const Observers *observers, uint32_t partition,
                    const Outcome *outcome)
{
    if (outcome->reused)
        totals->counters = outcome->counters;
    else if (!totals->reused)
        counters_add(&totals->counters, &outcome->counters);
    totals->reused |= outcome->reused;
    totals->fingerprint = hash_u64(totals->fingerprint, outcome->state_hash);
    if (outcome->failed && (!totals->failed || outcome->turn < totals->turns)) {
        totals->failed = true;
        totals->failed_partition =
            totals->cutoff == CUTOFF_NONE ? partition : totals->failed_partition;
        totals->turns = outcome->turn;
    }
    Cutoff cutoff = outcome->failure ? failure_cutoff(outcome->failure) : CUTOFF_NONE;
    if (cutoff > totals->cutoff) {
        totals->cutoff = cutoff;
        totals->failed_partition = partition;
    }
    if (totals->failed)
        return;
    totals->turns = outcome->turn;
    for (uint32_t i = 0; i < observers->result_count; i++)
        if (observers->results[i].partition == partition)
            totals->results[i] = outcome->results[i];
}

void run_totals_seal(RunTotals *totals, const Observers *observers)
{
    uint64_t hash = totals->fingerprint;
    if (!totals->failed)
        hash = hash_bytes(hash, totals->results, observers->result_count * sizeof(Value));
    hash = hash_u64(hash, (uint64_t)totals->turns);
    totals->fingerprint = hash_bytes(hash, &totals->counters, sizeof totals->counters);
}
