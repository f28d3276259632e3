// An exception passes a scope, which ends; with an argument, also a begin whose end it skips.
#include <nestprof.h>

#include <stdexcept>

[[gnu::noinline]] static void fail(bool skip_an_end) {
    NESTPROF_SCOPE("scope");
    if (skip_an_end)
        NESTPROF_BEGIN("skipped");
    throw std::runtime_error("failed");
}

int main(int argc, char **) {
    NESTPROF_SCOPE("outer");
    for (int i = 0; i < 3; i++) {
        try {
            fail(argc > 1);
        } catch (const std::runtime_error &) {
            NESTPROF_SCOPE("recover");
        }
    }
}
