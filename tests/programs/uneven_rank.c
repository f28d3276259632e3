// A rank whose timers, counters, labels and slips depend on its number, the first argument.
// A second is how many counters of its own it has.
#include <nestprof.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    char name[32];
    snprintf(name, sizeof name, "phase %d", (200 - rank) / 9);
    nestprof_begin(name);
    nestprof_count(rank % 2 ? "time" : "bytes", rank);
    if (rank > 100) {
        NESTPROF_SCOPE("late");
        nestprof_add_flops(0.1 * rank);
        nestprof_count(name, 1);
    }
    nestprof_end(name);
    for (long i = argc > 2 ? strtol(argv[2], NULL, 10) : 0; i--;) {
        snprintf(name, sizeof name, "own %d %ld", rank, i);
        nestprof_count(name, 1);
    }
    if (rank % 20 == 0)
        nestprof_count("every twentieth", 1);
    nestprof_label("last", argc > 1 ? argv[1] : "");
    snprintf(name, sizeof name, "never begun %d", rank / 5);
    nestprof_end(name);
}
