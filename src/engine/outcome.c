#include "engine/outcome.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"

/* The cause is the whole text, or follows the number of the turn or the entity. A model's own
 * words, which could end in the same way, come only after other text. */
static bool has_cause(const char *failure, const char *cause)
{
    const char *colon = strrchr(failure, ':');
    if (!colon)
        return strcmp(failure, cause) == 0;
    return colon > failure && isdigit((unsigned char)colon[-1]) && colon[1] == ' ' &&
           strcmp(colon + 2, cause) == 0;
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
