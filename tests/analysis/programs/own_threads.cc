// Threads of the program's own, in the shape that the argument names. It prints the CPU seconds of
// each.
#include "burn.h"

#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <string>
#include <thread>

#define APART __attribute__((noinline))

static double worked[2];
static std::mutex mutex;
static std::condition_variable changed;
static int jobs;
static bool closed;

APART void work(int thread, double seconds) {
    worked[thread] += burn(seconds);
}

APART void split() {
    std::thread threads[2];
    for (int i = 0; i < 2; i++)
        threads[i] = std::thread(work, i, i ? 0.6 : 0.1);
    for (std::thread &thread : threads)
        thread.join();
}

APART void consume() {
    for (std::unique_lock<std::mutex> held(mutex); jobs || !closed;) {
        changed.wait(held, [] { return jobs || closed; });
        for (; jobs; jobs--) {
            held.unlock();
            work(1, 0.004);
            held.lock();
        }
    }
}

APART std::thread start_consumer() {
    return std::thread(consume);
}

APART void produce() {
    for (int i = 1; i <= 10; i++) {
        work(0, 0.05);
        std::lock_guard<std::mutex> held(mutex);
        jobs++;
        closed = i == 10;
        changed.notify_one();
    }
}

int main(int argc, char **argv) {
    if (argc > 1 && std::string(argv[1]) == "split") {
        split();
    } else {
        std::thread consumer = start_consumer();
        produce();
        consumer.join();
    }
    std::printf("%f %f\n", worked[0], worked[1]);
}
