// Samples its own stack from a signal handler, as an in-process profiler does, while the library counts.
// `profiler hot` repeats one increment, and `profiler cold` makes each update in a new scope.

#include <assert.h>
#include <execinfo.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "library.h"

enum { SAMPLES = 10000, MAX_DEPTH = 128, BATCH = 1000 };

static timer_t timer;
// The outermost frame of every whole stack.
static void *root;
static volatile sig_atomic_t samples, cut_short;

static void *outermost_frame(void) {
    void *frames[MAX_DEPTH];
    return frames[backtrace(frames, MAX_DEPTH) - 1];
}

// One signal at a time, so that the program makes progress however slow a sample is.
static void schedule_sample(void) {
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 30000}, NULL);
}

static void sample(int) {
    cut_short += outermost_frame() != root;
    if (++samples < SAMPLES) {
        schedule_sample();
    }
}

int main(int argc, char **argv) {
    assert(argc == 2);
    typeof(count) *work = strcmp(argv[1], "cold") == 0 ? count_in_new_scopes : count;

    // The first call also loads the unwinder, which a handler must not do.
    root = outermost_frame();
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = sample, .sa_flags = SA_RESTART}, NULL);
    // A timer of CPU time would fire only at the kernel's tick, a few hundred times a second.
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    int error = timer_create(CLOCK_MONOTONIC, &event, &timer);
    assert(!error);
    schedule_sample();

    int64_t counted = 0;
    for (; samples < SAMPLES; counted += BATCH) {
        work(BATCH);
    }
    printf("%d stacks cut short, %" PRId64 " counts lost\n", cut_short, counted - (int64_t)total());
}
