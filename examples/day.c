/* One timer, `eat`, under three parents.
 *
 *     cc -O2 -g -I include examples/day.c -L build/lib -Wl,-rpath,$PWD/build/lib -lnestprof -o day
 *     nestprof run ./day && nestprof timers day.nprof
 */
#include <nestprof.h>

static void spend(int minutes) {
    for (volatile long step = 0; step < minutes * 200000L; step++)
        continue;
}

static void eat(int minutes) {
    NESTPROF_SCOPE("eat");
    spend(minutes);
}

static void morning(void) {
    NESTPROF_SCOPE("morning");
    spend(45);
    eat(15);
}

static void work(void) {
    NESTPROF_SCOPE("work");
    for (int shift = 0; shift < 2; shift++) {
        NESTPROF_BEGIN("debug");
        spend(210);
        NESTPROF_END("debug");
        eat(20);
    }
}

static void evening(void) {
    NESTPROF_SCOPE("evening");
    eat(60);
    spend(120);
}

int main(void) {
    for (int day = 0; day < 5; day++) {
        morning();
        work();
        evening();
    }
    return 0;
}
