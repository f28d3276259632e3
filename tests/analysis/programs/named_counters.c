// Counts under each name given: 1 in the slow timer, 5 in the quick one, and 3 in the third.
#include <nestprof.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static const char *const timers[] = {"slow", "quick", "third"};
    static const double amounts[] = {1, 5, 3};
    for (int timer = 0; timer < 3; timer++) {
        nestprof_begin(timers[timer]);
        for (int i = 1; i < argc; i++)
            nestprof_count(argv[i], amounts[timer]);
        usleep(timer ? 1 : 20000);
        nestprof_end(timers[timer]);
    }
    return 0;
}
