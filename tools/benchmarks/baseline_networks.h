/* The baselines of the network workloads. baseline.c includes this after its helpers.
 *
 * Links are kept in no order, which is the quickest way by hand. Orrery keeps them in order of id,
 * so that a run does not depend on its history. */

static uint32_t bucket_find(const Bucket *b, uint32_t id)
{
    uint32_t at = 0;
    while (at < b->length && b->ids[at] != id)
        at++;
    return at;
}

static void bucket_remove(Bucket *b, uint32_t id)
{
    uint32_t at = bucket_find(b, id);
    b->ids[at] = b->ids[--b->length];
}

static void befriend(Bucket *friends, uint32_t one, uint32_t other)
{
    bucket_push(&friends[one], other);
    bucket_push(&friends[other], one);
}

static void vote(Bucket *friends, uint8_t *opinion, uint32_t n, uint32_t i, Rng *rng)
{
    if (unit(rng) < 0.05) {
        opinion[i] ^= 1;
        return;
    }
    if (friends[i].length == 0)
        return;
    uint32_t friend = friends[i].ids[below(rng, friends[i].length)];
    if (opinion[friend] == opinion[i])
        return;
    if (unit(rng) < 0.5) {
        opinion[i] = opinion[friend];
        return;
    }
    uint32_t stranger = below(rng, n);
    if (stranger == i || bucket_find(&friends[i], stranger) < friends[i].length)
        return;
    bucket_remove(&friends[i], friend);
    bucket_remove(&friends[friend], i);
    befriend(friends, i, stranger);
}

static void voter(uint32_t n, int64_t horizon)
{
    Bucket *friends = zeroed(n, sizeof *friends);
    uint8_t *opinion = zeroed(n, sizeof *opinion);
    uint32_t *order = zeroed(n, sizeof *order);
    Rng *rng = streams(n), shuffler = rng_for(n);
    for (uint32_t i = 0; i < n; i++) {
        opinion[i] = unit(&rng[i]) < 0.5;
        for (uint32_t k = 1; k <= 4; k++)
            befriend(friends, i, (i + k) % n);
    }
    for (int64_t turn = 0; turn < horizon; turn++) {
        shuffled_ids(order, n, &shuffler);
        for (uint32_t k = 0; k < n; k++)
            vote(friends, opinion, n, order[k], &rng[order[k]]);
    }
    int64_t discord = 0;
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t k = 0; k < friends[i].length; k++)
            discord += opinion[friends[i].ids[k]] != opinion[i];
    report(n * horizon, "discord", (double)discord / (8.0 * n));
}

/* With one hub, a flag for each entity of the rim says whether it is linked. */
static void hub(uint32_t n, int64_t horizon)
{
    uint32_t *spokes = zeroed(n, sizeof *spokes);
    uint8_t *linked = zeroed(2 * (size_t)n, sizeof *linked);
    Rng rng = rng_for(0);
    int64_t swaps = 0;
    for (uint32_t i = 0; i < n; i++)
        linked[spokes[i] = 2 * i] = 1;
    for (int64_t turn = 0; turn < horizon; turn++) {
        uint32_t stranger = below(&rng, 2 * n);
        if (linked[stranger])
            continue;
        uint32_t *spoke = &spokes[below(&rng, n)];
        linked[*spoke] = 0;
        linked[ *spoke = stranger] = 1;
        swaps++;
    }
    report(horizon, "swapped", (double)swaps / (double)horizon);
}

/* Rings of degree 8, as compressed rows. */
static void fixed_network(uint32_t n, int64_t networks)
{
    int64_t total = 0;
    for (int64_t network = 0; network < networks; network++) {
        uint32_t *starts = zeroed(n + 1, sizeof *starts), *ids = zeroed(8 * (size_t)n, sizeof *ids);
        for (uint32_t i = 0; i < n; i++) {
            starts[i + 1] = starts[i] + 8;
            for (uint32_t k = 0; k < 8; k++)
                ids[starts[i] + k] = (i + n + k - 4 + (k >= 4)) % n;
        }
        for (uint32_t i = 0; i < n; i++)
            total += ids[starts[ids[starts[i]]]];
    }
    report(4 * networks * n, "checksum", (double)total);
}
