// A small C++ program with classes, overloads and a long template name, for the views.
#include "burn.h"

#include <cstdio>
#include <map>
#include <string>
#include <vector>

#define KEEP __attribute__((noinline, noipa))

namespace detector {
struct Tracker {
    KEEP double step(int) {
        return burn(0.3);
    }
    KEEP double step(double) {
        return burn(0.1);
    }
};

template <class Hits> struct Calorimeter {
    KEEP double deposit(const Hits &) {
        return burn(0.2);
    }
};
} // namespace detector

KEEP static double transport() {
    detector::Tracker tracker;
    return tracker.step(1) + tracker.step(1.0);
}

KEEP static double event_loop() {
    using Hits = std::map<std::string, std::vector<std::pair<std::string, double>>>;
    return transport() + detector::Calorimeter<Hits>().deposit({});
}

int main() {
    std::printf("%f\n", event_loop());
}
