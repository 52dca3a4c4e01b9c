#include "threads/thread_team.h"

#include <math.h>
#include <sched.h>

#include "threads/parallel.h"

/* Waking a thread takes tens of microseconds, which is as long as a short phase. So a lane first
 * spins, for longer than the serial work between two phases usually takes. */
#define SPIN_SECONDS 5e-4
/* Other work on the machine can leave two lanes on one core. So after this long a spinning lane
 * offers its core, in case the lane that it waits for needs it. */
#define SECONDS_BEFORE_YIELD 5e-6
enum { SPINS_BETWEEN_CLOCKS = 32 };

static void relax_cpu(void)
{
#if defined __x86_64__
    __builtin_ia32_pause();
#endif
}

static bool spin_until(const atomic_size_t *count, size_t least)
{
    double started = 0;
    for (unsigned spins = 1; *count < least; spins++) {
        relax_cpu();
        if (spins % SPINS_BETWEEN_CLOCKS != 0)
            continue;
        double now = clock_seconds();
        started = started > 0 ? started : now;
        if (now - started >= SPIN_SECONDS)
            return false;
        if (now - started >= SECONDS_BEFORE_YIELD)
            sched_yield();
    }
    return true;
}

/* Linux may put a thread on the core of the one that wakes it, although another is idle, and leave
 * the two there for tens of milliseconds. It does so often in a virtual machine. */
static void leave_wakers_core(const ThreadTeam *threads)
{
    if (threads->spins)
        parallel_leave_core(threads->wakers_core);
}

/* A sleeper is counted before it looks at the count, and `announce` raises the count before it
 * looks for sleepers. So no sleeper is missed. */
static void wait_until(ThreadTeam *threads, const atomic_size_t *count, size_t least)
{
    if (threads->spins && spin_until(count, least))
        return;
    monitor_enter(&threads->monitor);
    threads->sleepers++;
    while (*count < least)
        monitor_wait(&threads->monitor, INFINITY);
    threads->sleepers--;
    monitor_leave(&threads->monitor);
    leave_wakers_core(threads);
}

static void announce(Team *team, atomic_size_t *count, size_t value)
{
    ThreadTeam *threads = (ThreadTeam *)team;
    *count = value;
    if (threads->sleepers > 0) {
        monitor_enter(&threads->monitor);
        threads->wakers_core = sched_getcpu();
        monitor_notify(&threads->monitor);
        monitor_leave(&threads->monitor);
    }
}

/* The first lane to wait ends a period in which all were at work. */
static void start_waiting(ThreadTeam *threads)
{
    if (threads->waiting++ == 0 && threads->barriers_passed > 0 && threads->parties > 1)
        threads->parallel_nanoseconds +=
            (long long)(fmax(clock_seconds() - threads->woken_at, 0) * 1e9);
}

static void await(Team *team, const atomic_size_t *count, size_t least)
{
    if (*count >= least)
        return;
    ThreadTeam *threads = (ThreadTeam *)team;
    start_waiting(threads);
    wait_until(threads, count, least);
    threads->woken_at = clock_seconds();
    threads->waiting--;
}

static void barrier(Team *team)
{
    ThreadTeam *threads = (ThreadTeam *)team;
    size_t before = threads->barriers_passed;
    start_waiting(threads);
    if (++threads->arrived < threads->parties) {
        wait_until(threads, &threads->barriers_passed, before + 1);
        return;
    }
    threads->arrived = threads->waiting = 0;
    threads->woken_at = clock_seconds();
    announce(team, &threads->barriers_passed, before + 1);
}

static bool others_wait(const Team *team)
{
    const ThreadTeam *threads = (const ThreadTeam *)team;
    return threads->arrived + 1 == threads->parties;
}

static void run(Team *team, LaneFunction *function, void *context)
{
    ThreadTeam *threads = (ThreadTeam *)team;
    threads->function = function;
    threads->context = context;
    barrier(team);
    function(context, 0);
    barrier(team);
}

static void serve(void *context, uint32_t thread)
{
    (void)thread;
    ThreadTeam *threads = context;
    uint32_t lane = ++threads->next_lane;
    leave_wakers_core(threads);
    for (barrier(&threads->team); threads->function; barrier(&threads->team)) {
        threads->function(threads->context, lane);
        barrier(&threads->team);
    }
}

static void start(ThreadTeam *threads, uint32_t size)
{
    *threads = (ThreadTeam){.team = {1, run, barrier, others_wait, announce, await, clock_seconds},
                            .wanted_size = size,
                            .spins = size <= parallel_cores(),
                            .parties = size,
                            .wakers_core = sched_getcpu()};
    thread_pool_init(&threads->pool, size);
    monitor_init(&threads->monitor);
    Error ignored;
    while (threads->team.size < size &&
           thread_pool_submit(&threads->pool, serve, threads, &ignored) == ORR_OK)
        threads->team.size++;
    threads->parties = threads->team.size;
}

static void stop(ThreadTeam *threads)
{
    threads->function = NULL;
    barrier(&threads->team);
    thread_pool_free(&threads->pool);
    monitor_free(&threads->monitor);
    threads->wanted_size = threads->team.size = 0;
}

void thread_team_resize(ThreadTeam *threads, uint32_t size)
{
    if (size == threads->wanted_size)
        return;
    if (threads->wanted_size > 0)
        stop(threads);
    if (size > 0)
        start(threads, size);
}

double thread_team_take_parallel_seconds(ThreadTeam *threads)
{
    return (double)atomic_exchange(&threads->parallel_nanoseconds, 0) * 1e-9;
}
