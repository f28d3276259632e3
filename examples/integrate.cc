// Stages, names made at run time, a counter and worker threads.
//
//     c++ -O2 -g -pthread -I include examples/integrate.cc -o integrate
//         -L build/lib -Wl,-rpath,$PWD/build/lib -lnestprof
//     nestprof run ./integrate && nestprof timers integrate.nprof
#include <nestprof.h>

#include <cstdio>
#include <future>
#include <string>

static double midpoint_rule(double from, double to, int points) {
    NESTPROF_SCOPE("midpoint rule");
    const double width = (to - from) / points;
    double sum = 0;
    for (int i = 0; i < points; i++) {
        const double x = from + (i + 0.5) * width;
        sum += 4 / (1 + x * x);
    }
    nestprof_add_flops(7.0 * points);
    nestprof_count("points", points);
    return sum * width;
}

// The workers have no timer of their own open, so theirs go under this one.
static double pi_on_two_threads(int points) {
    const std::string name = std::to_string(points) + " points";
    NESTPROF_SCOPE(name.c_str());
    auto left = std::async(std::launch::async, midpoint_rule, 0.0, 0.5, points / 2);
    auto right = std::async(std::launch::async, midpoint_rule, 0.5, 1.0, points / 2);
    return left.get() + right.get();
}

int main() {
    nestprof_label("rule", "midpoint");

    nestprof_stage_push("estimate");
    std::printf("%.12f\n", midpoint_rule(0, 1, 1000000));
    nestprof_stage_pop();

    nestprof_stage_push("refine");
    for (int points : {10000000, 100000000})
        std::printf("%.12f\n", pi_on_two_threads(points));
    nestprof_stage_pop();
}
