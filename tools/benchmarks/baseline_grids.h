/* The baselines of heat, Ising and the wolves. baseline.c includes this after its helpers. */

enum { PLATE = 512 };

static inline void spread(double *restrict out, const double *up, const double *row,
                          const double *down, int x, int left, int right)
{
    out[x] = 0.8 * row[x] + 0.2 * ((up[x] + row[left] + row[right] + down[x]) / 4);
}

static void heat(void)
{
    static double grids[2][PLATE][PLATE];
    Rng r = rng_for(0);
    for (int i = 0; i < PLATE * PLATE; i++)
        grids[0][i / PLATE][i % PLATE] = unit(&r);
    for (int t = 0; t < 400; t++) {
        for (int y = 0; y < PLATE; y++) {
            const double *up = grids[t & 1][(y + PLATE - 1) % PLATE], *row = grids[t & 1][y],
                         *down = grids[t & 1][(y + 1) % PLATE];
            double *out = grids[~t & 1][y];
            spread(out, up, row, down, 0, PLATE - 1, 1);
            spread(out, up, row, down, PLATE - 1, PLATE - 2, 0);
            for (int x = 1; x < PLATE - 1; x++)
                spread(out, up, row, down, x, x - 1, x + 1);
        }
    }
    double total = 0;
    for (int i = 0; i < PLATE * PLATE; i++)
        total += grids[0][i / PLATE][i % PLATE];
    printf("total %.1f\n", total);
}

enum { MAGNET = 256, SITES = MAGNET * MAGNET };

static inline int spins_around(const int8_t *s, uint32_t i)
{
    uint32_t line = i & ~(MAGNET - 1U);
    return s[(i + MAGNET) % SITES] + s[(i + SITES - MAGNET) % SITES] + s[line | (i + 1) % MAGNET] +
           s[line | (i - 1) % MAGNET];
}

static void ising(void)
{
    enum { SWEEPS = 300, WARMUP = SWEEPS / 5 };
    static int8_t s[SITES];
    static uint32_t order[SITES];
    Rng r = rng_for(0);
    double accept[9], magnetisation = 0, energy = 0;
    for (int k = -4; k <= 4; k++)
        accept[k + 4] = exp(-2.0 * k / 2.0);
    memset(s, 1, SITES);
    for (int t = 1; t <= SWEEPS; t++) {
        shuffled_ids(order, SITES, &r);
        for (uint32_t k = 0; k < SITES; k++) {
            uint32_t i = order[k];
            if (unit(&r) < accept[s[i] * spins_around(s, i) + 4])
                s[i] = (int8_t)-s[i];
        }
        int sum = 0, bonds = 0;
        for (uint32_t i = 0; i < SITES; i++) {
            sum += s[i];
            bonds += s[i] * spins_around(s, i);
        }
        magnetisation += t > WARMUP ? fabs((double)sum / SITES) : 0;
        energy -= t > WARMUP ? bonds / 2.0 / SITES : 0;
    }
    printf("magnetisation %.4f energy %.4f\n", magnetisation / (SWEEPS - WARMUP),
           energy / (SWEEPS - WARMUP));
}

enum { MEADOW = 300, PATCHES = MEADOW * MEADOW, MOST_ANIMALS = 1000000 };

typedef struct {
    double energy;
    uint32_t patch;
    uint32_t next; /* on the same patch */
    bool dead;
} Animal;

typedef struct {
    Animal all[MOST_ANIMALS];
    uint32_t count;
} Herd;

static Herd sheep, pack;
static int32_t grown_at[PATCHES];
static uint32_t flock_head[PATCHES], flock_size[PATCHES], animal_order[MOST_ANIMALS];

/* Starves, or else moves and perhaps breeds. */
static inline bool animal_survives(Rng *r, Herd *herd, Animal *a, double birth)
{
    if (a->energy < 1)
        return !(a->dead = true);
    uint32_t k = below(r, 8);
    k += k >= 4;
    a->patch = (a->patch / MEADOW + k / 3 - 1 + MEADOW) % MEADOW * MEADOW +
               (a->patch % MEADOW + k % 3 - 1 + MEADOW) % MEADOW;
    a->energy--;
    if (unit(r) < birth) {
        a->energy /= 2;
        herd->all[herd->count++] = *a;
    }
    return true;
}

static void graze(Rng *r, int32_t t)
{
    uint32_t n = sheep.count;
    shuffled_ids(animal_order, n, r);
    for (uint32_t k = 0; k < n; k++) {
        Animal *s = &sheep.all[animal_order[k]];
        if (animal_survives(r, &sheep, s, 0.04) && grown_at[s->patch] <= t) {
            grown_at[s->patch] = t + 20;
            s->energy += 4;
        }
    }
    for (uint32_t i = 0; i < sheep.count; i++) {
        Animal *s = &sheep.all[i];
        if (s->dead)
            continue;
        s->next = flock_head[s->patch];
        flock_head[s->patch] = i;
        flock_size[s->patch]++;
    }
}

static void hunt(Rng *r)
{
    uint32_t n = pack.count;
    shuffled_ids(animal_order, n, r);
    for (uint32_t k = 0; k < n; k++) {
        Animal *w = &pack.all[animal_order[k]];
        if (!animal_survives(r, &pack, w, 0.05) || flock_size[w->patch] == 0)
            continue;
        Animal *prey = &sheep.all[flock_head[w->patch]];
        for (uint32_t skip = below(r, flock_size[w->patch]); skip > 0; skip--)
            prey = &sheep.all[prey->next];
        w->energy += prey->dead ? 0 : 20;
        prey->dead = true;
    }
    for (uint32_t i = 0; i < sheep.count; i++)
        flock_size[sheep.all[i].patch] = 0;
}

static void bury(Herd *herd)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < herd->count; i++)
        if (!herd->all[i].dead)
            herd->all[kept++] = herd->all[i];
    herd->count = kept;
}

static void wolves(void)
{
    Rng r = rng_for(0);
    for (int i = 0; i < PATCHES; i++)
        grown_at[i] = unit(&r) < 0.5 ? 0 : 1 + (int32_t)below(&r, 20);
    while (sheep.count < 3600)
        sheep.all[sheep.count++] =
            (Animal){.energy = 1 + 7 * unit(&r), .patch = below(&r, PATCHES)};
    while (pack.count < 1800)
        pack.all[pack.count++] = (Animal){.energy = 1 + 39 * unit(&r), .patch = below(&r, PATCHES)};
    double all_sheep = 0, all_wolves = 0;
    for (int32_t t = 1; t <= 500; t++) {
        graze(&r, t);
        hunt(&r);
        bury(&sheep);
        bury(&pack);
        all_sheep += t > 100 ? sheep.count : 0;
        all_wolves += t > 100 ? pack.count : 0;
    }
    printf("mean_sheep %.1f mean_wolves %.1f\n", all_sheep / 400, all_wolves / 400);
}
