/* The baselines of the call centre and the emergency department. baseline.c includes this after its
 * helpers. Each has one heap of events, in which a cancelled event stays until its time comes. */

enum { MOST_EVENTS = 4096 };

typedef struct {
    int64_t when;
    uint32_t kind, who;
} Pending;

static Pending pending[MOST_EVENTS];
static int pending_count;

static void schedule_at(int64_t when, uint32_t kind, uint32_t who)
{
    int i = pending_count++;
    for (; i > 0 && pending[(i - 1) / 2].when > when; i = (i - 1) / 2)
        pending[i] = pending[(i - 1) / 2];
    pending[i] = (Pending){when, kind, who};
}

static Pending soonest(void)
{
    Pending top = pending[0], moved = pending[--pending_count];
    int i = 0;
    for (int child; (child = 2 * i + 1) < pending_count; i = child) {
        child += child + 1 < pending_count && pending[child + 1].when < pending[child].when;
        if (pending[child].when >= moved.when)
            break;
        pending[i] = pending[child];
    }
    pending[i] = moved;
    return top;
}

static void calls(void)
{
    enum { ARRIVE, FINISH, HANG_UP };
    static int64_t arrived[MOST_EVENTS];
    static bool gone[MOST_EVENTS];
    Rng r = rng_for(0);
    double gap = geometric_scale(180), service = geometric_scale(1800),
           patience = geometric_scale(1200);
    int64_t last = 0;
    double lost = 0, served = 0, area = 0, waits = 0;
    uint32_t head = 0, tail = 0, busy = 0, waiting = 0;
    schedule_at(geometric(&r, gap), ARRIVE, 0);
    for (Pending e; (e = soonest()).when <= 900000000; last = e.when) {
        area += waiting * (double)(e.when - last);
        if (e.kind == ARRIVE) {
            schedule_at(e.when + geometric(&r, gap), ARRIVE, 0);
            if (busy == 10) {
                arrived[tail % MOST_EVENTS] = e.when;
                gone[tail % MOST_EVENTS] = false;
                waiting++;
                schedule_at(e.when + geometric(&r, patience), HANG_UP, tail++);
                continue;
            }
            busy++;
        } else if (e.kind == HANG_UP) {
            gone[e.who % MOST_EVENTS] = true;
            waiting -= e.who >= head;
            lost += e.who >= head;
            continue;
        } else {
            while (head < tail && gone[head % MOST_EVENTS])
                head++;
            if (head == tail) {
                busy--;
                continue;
            }
            waits += (double)(e.when - arrived[head++ % MOST_EVENTS]);
            waiting--;
        }
        served++;
        schedule_at(e.when + geometric(&r, service), FINISH, 0);
    }
    printf("lost_mean %.4f wait_mean %.1f queue_length %.4f\n", lost / (lost + served),
           waits / served, area / (double)last);
}

enum { TRIAGE_LEVELS = 5, MOST_DOCTORS = 4 };
enum { CANDIDATE, HANDOVER, ASSESSED, GIVES_UP, TREATED, LEAVES };

typedef struct {
    int64_t arrived, work_left, ends; /* `ends` is that of a treatment under way, or else 0 */
    uint32_t triage;
    bool wants_bed, seen;
} Patient;

/* First come, first served within each level. A patient is a number, and lies at its remainder. */
typedef struct {
    uint32_t who[TRIAGE_LEVELS][MOST_EVENTS], head[TRIAGE_LEVELS], tail[TRIAGE_LEVELS];
} Line;

static struct {
    Rng r;
    Patient patients[MOST_EVENTS];
    Line for_nurse, for_bed, for_doctor;
    uint32_t treated[MOST_DOCTORS], treating, doctors, nurses, beds;
    int64_t now;
    double waits, seen, stays, left, unseen;
} ward;

static Patient *patient(uint32_t who)
{
    return &ward.patients[who % MOST_EVENTS];
}

static void line_join(Line *line, uint32_t level, uint32_t who)
{
    line->who[level][line->tail[level]++ % MOST_EVENTS] = who;
}

static uint32_t line_level(const Line *line)
{
    uint32_t level = 0;
    while (level < TRIAGE_LEVELS && line->head[level] == line->tail[level])
        level++;
    return level;
}

static uint32_t line_take(Line *line, uint32_t level)
{
    return line->who[level][line->head[level]++ % MOST_EVENTS];
}

/* A turn is a hundredth of a minute, as in the scenario. */
static int64_t turns(double minutes)
{
    return 1 + (int64_t)(minutes * 100);
}

static double exponential(double mean)
{
    return -mean * log(1 - unit(&ward.r));
}

/* Takes the doctor from the least urgent patient, if that one is less urgent than `level`. */
static bool preempt(uint32_t level)
{
    uint32_t worst = 0;
    for (uint32_t i = 1; i < ward.treating; i++)
        if (patient(ward.treated[i])->triage >= patient(ward.treated[worst])->triage)
            worst = i;
    Patient *p = patient(ward.treated[worst]);
    if (p->triage <= level)
        return false;
    p->work_left = p->ends - ward.now;
    p->ends = 0;
    ward.for_doctor.who[p->triage][--ward.for_doctor.head[p->triage] % MOST_EVENTS] =
        ward.treated[worst];
    ward.treated[worst] = ward.treated[--ward.treating];
    return true;
}

static void treat(uint32_t who)
{
    Patient *p = patient(who);
    if (!p->seen) {
        double normal = sqrt(exponential(2)) * cos(2 * M_PI * unit(&ward.r));
        p->work_left = turns(exp(3 + 0.5 * normal));
        p->seen = true;
        ward.waits += (double)(ward.now - p->arrived) / 100;
        ward.seen++;
    }
    ward.treated[ward.treating++] = who;
    schedule_at(p->ends = ward.now + p->work_left, TREATED, who);
}

static void serve_lines(void)
{
    for (; ward.nurses > 0 && line_level(&ward.for_nurse) == 0; ward.nurses--) {
        double u = unit(&ward.r), minutes = u < 2.0 / 7 ? 2 + sqrt(u * 14) : 9 - sqrt((1 - u) * 35);
        schedule_at(ward.now + turns(minutes), ASSESSED, line_take(&ward.for_nurse, 0));
    }
    for (uint32_t level; ward.beds > 0 && (level = line_level(&ward.for_bed)) < TRIAGE_LEVELS;) {
        uint32_t who = line_take(&ward.for_bed, level);
        if (!patient(who)->wants_bed)
            continue;
        patient(who)->wants_bed = false;
        ward.beds--;
        line_join(&ward.for_doctor, level, who);
    }
    for (uint32_t level; (level = line_level(&ward.for_doctor)) < TRIAGE_LEVELS &&
                         (ward.treating < ward.doctors || preempt(level));)
        treat(line_take(&ward.for_doctor, level));
}

static void arrive(uint32_t who)
{
    static const double UP_TO[] = {0.03, 0.18, 0.58, 0.90, 1};
    Patient *p = patient(who);
    *p = (Patient){.arrived = ward.now};
    for (double u = unit(&ward.r); u >= UP_TO[p->triage];)
        p->triage++;
    line_join(&ward.for_nurse, 0, who);
}

static void move_on(Pending e)
{
    Patient *p = patient(e.who);
    if (e.kind == ASSESSED) {
        ward.nurses++;
        p->wants_bed = true;
        line_join(&ward.for_bed, p->triage, e.who);
        if (p->triage == TRIAGE_LEVELS - 1)
            schedule_at(e.when + turns(120), GIVES_UP, e.who);
    } else if (e.kind == GIVES_UP) {
        ward.unseen += p->wants_bed;
        p->wants_bed = false;
    } else if (e.kind == TREATED && p->ends == e.when) {
        uint32_t at = 0;
        p->ends = 0;
        while (ward.treated[at] != e.who)
            at++;
        ward.treated[at] = ward.treated[--ward.treating];
        schedule_at(e.when + turns(exponential(45)), LEAVES, e.who);
    } else if (e.kind == LEAVES) {
        ward.beds++;
        ward.stays += (double)(e.when - p->arrived) / 100;
        ward.left++;
    }
}

static void emergency(void)
{
    static const double PER_HOUR[] = {4.0,  3.2,  2.6,  2.2,  2.0,  2.2,  2.8,  4.2,
                                      6.5,  9.0,  10.8, 11.5, 11.2, 10.6, 10.2, 10.0,
                                      10.2, 10.4, 10.6, 10.2, 9.2,  7.8,  6.4,  5.0};
    const double peak = 11.5;
    ward.r = rng_for(0);
    ward.nurses = 2;
    ward.beds = 20;
    schedule_at(0, HANDOVER, 0);
    schedule_at(turns(exponential(60 / peak)), CANDIDATE, 0);
    for (Pending e; (ward.now = (e = soonest()).when) <= turns(10000 * 1440); serve_lines()) {
        if (e.kind == CANDIDATE) {
            bool comes = unit(&ward.r) < PER_HOUR[e.when / 6000 % 24] / peak;
            if (comes)
                arrive(e.who);
            schedule_at(e.when + turns(exponential(60 / peak)), CANDIDATE, e.who + comes);
        } else if (e.kind == HANDOVER) {
            ward.doctors = e.who % 3 == 0 ? 2 : MOST_DOCTORS;
            schedule_at(e.when + 48000, HANDOVER, e.who + 1);
        } else {
            move_on(e);
        }
    }
    printf("door_to_doctor_mean %.2f stay_mean %.2f unseen_mean %.5f\n", ward.waits / ward.seen,
           ward.stays / ward.left, ward.unseen / (ward.unseen + ward.seen));
}
