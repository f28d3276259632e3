// Holds known amounts of memory, each in a function of its own. The argument names a scenario.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <map>
#include <nestprof.h>
#include <new>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define HOLDER extern "C" __attribute__((noipa))

static const size_t MB = 1 << 20;
static void *volatile sink;
static volatile size_t too_much = SIZE_MAX / 4;

// Each way in has a size of its own, so that none can pass for another.
HOLDER void by_malloc() {
    sink = malloc(5 * MB);
}

HOLDER void by_calloc() {
    sink = calloc(6, MB);
}

HOLDER void by_realloc() {
    sink = malloc(4 * MB);
    sink = realloc(sink, 7 * MB);
}

HOLDER void by_reallocarray() {
    sink = reallocarray(nullptr, 8, MB);
}

HOLDER void by_aligned_alloc() {
    sink = aligned_alloc(256, 9 * MB);
}

HOLDER void by_posix_memalign() {
    void *block = nullptr;
    sink = posix_memalign(&block, 256, 10 * MB) ? nullptr : block;
}

HOLDER void by_memalign() {
    sink = memalign(256, 11 * MB);
}

HOLDER void by_valloc() {
    sink = valloc(12 * MB);
}

HOLDER void by_new() {
    sink = new char[13 * MB];
}

HOLDER void by_aligned_new() {
    sink = operator new(14 * MB, std::align_val_t(256));
}

HOLDER void despite_failure() {
    sink = malloc(15 * MB);
    if (void *moved = realloc(sink, too_much))
        sink = moved;
    sink = new (std::nothrow) char[too_much];
}

HOLDER void in_timer() {
    nestprof_begin("setup");
    sink = malloc(16 * MB);
    nestprof_end("setup");
}

HOLDER void freed_elsewhere() {
    sink = malloc(17 * MB);
    std::thread([] { free(sink); }).join();
}

HOLDER void spike() {
    std::vector<char> values;
    values.reserve(64 * MB);
    sink = values.data();
}

HOLDER void after_the_peak() {
    sink = malloc(18 * MB);
}

static void large_blocks() {
    for (auto holder : {by_malloc, by_calloc, by_realloc, by_reallocarray, by_aligned_alloc,
                        by_posix_memalign, by_memalign, by_valloc, by_new, by_aligned_new,
                        despite_failure, in_timer, freed_elsewhere, spike, after_the_peak})
        holder();
}

HOLDER void churn() {
    std::map<int, std::string> names;
    for (int i = 0; i < 1000; i++)
        names.emplace(i, std::string(100, 'x'));
    sink = &names;
}

HOLDER void keep_small() {
    for (int i = 0; i < 1024; i++)
        sink = new char[256];
}

static void small_blocks() {
    auto steps = [] {
        for (int step = 0; step < 200; step++) {
            churn();
            keep_small();
        }
    };
    std::thread other(steps);
    steps();
    other.join();
}

// Blocks too large to be left to chance, and more of them than the runtime's table has room for.
HOLDER void many_blocks() {
    std::vector<void *> blocks(16000);
    size_t held = 0;
    for (void *&block : blocks) {
        size_t size = std::max(4 * MB, held / 8000);
        block = malloc(size);
        held += block ? size : 0;
    }
    for (void *block : blocks)
        free(block);
    printf("%zu\n", held);
}

HOLDER void in_child() {
    free(sink); // the parent's
    sink = malloc(30 * MB);
}

static void forks() {
    by_malloc();
    if (fork() == 0) {
        in_child();
        _exit(0);
    }
    wait(nullptr);
}

// From memory that it has used before, calloc must clear each block.
HOLDER void clears() {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 256 * MB);
    while (clock() < CLOCKS_PER_SEC / 4) {
        sink = calloc(32, MB);
        free(sink);
    }
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenarios = {{"large_blocks", large_blocks},
                                                         {"small_blocks", small_blocks},
                                                         {"many_blocks", many_blocks},
                                                         {"forks", forks},
                                                         {"clears", clears}};
    scenarios.at(argv[argc - 1])();
}
