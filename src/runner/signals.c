#include "runner/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool caught;

static void note_signal(int number)
{
    (void)number;
    atomic_store(&caught, true);
}

void signals_catch(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGXCPU, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* nohup ignores it, and we keep to that */
        sigaction(SIGHUP, &action, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
}

bool signals_caught(void)
{
    return atomic_load_explicit(&caught, memory_order_relaxed);
}
