#include "watcher/pace.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define SHARE_OF_A_CORE 0.002
#define MOST_CORES 8       // for each of which it may have that share
#define FIRST_CREDIT 1.5e7 // pays for the detail of a short run
// Getting to know a pool of threads must not leave the watcher blind for the seconds after.
#define FIRST_WAIT_COST 2e5
#define MOST_THREADS_EXCUSED 256
#define USUAL_PAUSE 5e7
#define SHORTEST_PAUSE 4e6
#define LONGEST_PAUSE 2e9
#define LIVELY_FOR 5e8 // after a thread was seen in a new wait

// A young run is looked at this often in a time as long as its age.
#define LOOKS_PER_AGE 100
#define LOOKS_PER_QUIET_AGE 4
#define LEAST_LOOKS_PER_AGE 8
// A wait may be off by the time between two looks, so a debt from start-up must not make them rare.
#define LOOKS_PER_AGE_IN_DEBT 32
#define SHARES_IN_DEBT 4 // the most that those looks may take

struct pace pace_begin(uint64_t now, uint64_t cpu) {
    return (struct pace){.started = now,
                         .latest = now,
                         .cpu = cpu,
                         .most_cores = fmin((double)sysconf(_SC_NPROCESSORS_ONLN), MOST_CORES),
                         .credit = FIRST_CREDIT,
                         .random = {(unsigned short)now, (unsigned short)(now >> 16)}};
}

uint64_t pace_next(struct pace *pace, uint64_t now, uint64_t cpu, struct look_result look) {
    pace->cores += (fmin(look.running_threads, pace->most_cores) - pace->cores) / 8;
    double share = SHARE_OF_A_CORE * fmax(pace->cores, 1);
    double cost = (double)(cpu - pace->cpu), age = (double)(now - pace->started);
    if (pace->threads_excused < MOST_THREADS_EXCUSED && look.first_waits) {
        pace->threads_excused += look.first_waits;
        cost = fmax(cost - FIRST_WAIT_COST * look.first_waits, 0);
    }
    pace->credit = fmin(pace->credit + share * (double)(now - pace->latest) - cost, FIRST_CREDIT);
    pace->usual_cost += (cost - pace->usual_cost) / 8;
    pace->latest = now;
    pace->cpu = cpu;
    if (look.saw_new_wait)
        pace->latest_new_wait = now;

    bool lively = (double)(now - pace->latest_new_wait) < LIVELY_FOR;
    double wanted = age / (lively ? LOOKS_PER_AGE : LOOKS_PER_QUIET_AGE);
    wanted = fmin(fmax(wanted, SHORTEST_PAUSE), USUAL_PAUSE);
    // Slows down by degrees as the credit runs out, and further to pay off a debt.
    double spent = 1 - pace->credit / FIRST_CREDIT;
    double steady = pace->usual_cost / share;
    double longest = fmin(fmax(age / LOOKS_PER_AGE_IN_DEBT, steady / SHARES_IN_DEBT),
                          fmin(age / LEAST_LOOKS_PER_AGE, LONGEST_PAUSE));
    double affordable = fmin(spent * spent * spent * steady, longest);
    // The jitter keeps the looks out of step with the program's own rhythm.
    return (uint64_t)(fmax(wanted, affordable) * (0.5 + erand48(pace->random)));
}
