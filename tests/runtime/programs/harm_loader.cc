// Threads that keep entering the locks of the loader, the C++ unwinder and malloc.
// Arguments: the scenario, and libraries built from harm_plugin.c.
#include "harm_scenario.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <iconv.h>
#include <link.h>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#define LOOP extern "C" __attribute__((noinline)) void

using plugin_function = void (*)(long);

static plugin_function entry_of(void *library) {
    CHECK(library);
    return reinterpret_cast<plugin_function>(dlsym(library, "run"));
}

LOOP loads(double seconds) {
    int turn = 0;
    REPEAT_FOR(seconds, {
        void *library = dlopen(arguments[2 + turn++ % 2], RTLD_LAZY);
        entry_of(library)(100000);
        CHECK(dlclose(library) == 0);
    });
}

// libc loads and unloads these modules without dlopen and dlclose.
LOOP converts(double seconds) {
    const char *const sets[] = {"KOI8-R", "CP1250", "CP1251", "CP1252", "CP1253", "CP1254"};
    int turn = 0;
    REPEAT_FOR(seconds, {
        iconv_t converter = iconv_open("UTF-8", sets[turn++ % 6]);
        CHECK(reinterpret_cast<long>(converter) == -1 || iconv_close(converter) == 0);
    });
}

static __attribute__((noinline)) void throw_from(int depth) {
    std::string held(100, 'x');
    if (depth > 0)
        throw_from(depth - 1);
    else if (depth == 0)
        throw std::runtime_error(held);
}

LOOP throws(double seconds) {
    REPEAT_FOR(
        seconds,
        try {
            throw_from(8);
            CHECK(false);
        } catch (const std::runtime_error &error) { CHECK(strlen(error.what()) == 100); });
}

LOOP traces(double seconds) {
    void *frames[64];
    const int depth = backtrace(frames, 64);
    REPEAT_FOR(seconds, {
        CHECK(backtrace(frames, 64) == depth);
        free(backtrace_symbols(frames, 1));
    });
}

static int count_object(dl_phdr_info *, size_t, void *count) {
    ++*static_cast<int *>(count);
    SPIN(1000);
    return 0;
}

LOOP iterates(double seconds) {
    REPEAT_FOR(seconds, {
        int count = 0;
        dl_iterate_phdr(count_object, &count);
        CHECK(count >= 3);
    });
}

LOOP allocates(double seconds) {
    std::vector<std::string> blocks(256);
    size_t turn = 0;
    REPEAT_FOR(seconds, {
        std::string &block = blocks[turn++ % blocks.size()];
        CHECK(block.empty() || block.back() == static_cast<char>(block.size()));
        const size_t size = turn * 7919 % 20000;
        std::string(size, static_cast<char>(size)).swap(block);
    });
}

template <void (*...loops)(double)> static void in_threads() {
    std::vector<std::thread> threads;
    for (auto loop : {loops..., loops...})
        threads.emplace_back(loop, 0.06 / sizeof...(loops) + 0.01);
    for (std::thread &thread : threads)
        thread.join();
}

// Reports the time under `name`, and returns where the library was.
static plugin_function work_in(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    plugin_function run = entry_of(library);
    const double start = thread_seconds();
    while (thread_seconds() - start < 0.1)
        run(20000000);
    report(name, thread_seconds() - start);
    CHECK(dlclose(library) == 0);
    return run;
}

static void replaces() {
    plugin_function first = work_in(arguments[2], "alpha");
    report("same_place", work_in(arguments[3], "omega") == first);
}

static void link_as(const char *library, const char *path) {
    unlink(path);
    CHECK(link(library, path) == 0);
}

static void rebuilds() {
    link_as(arguments[2], "rebuilt.so");
    plugin_function first = work_in("./rebuilt.so", "alpha");
    link_as(arguments[3], "rebuilt.so");
    report("same_place", work_in("./rebuilt.so", "omega") == first);
}

static void loads_late() {
    std::thread([] { work_in(arguments[2], "alpha"); }).join();
    work_in(arguments[2], "alpha");
}

static void outlives_main() {
    link_as(arguments[2], "relative.so");
    std::thread([main = pthread_self()] {
        pthread_join(main, nullptr);
        work_in("./relative.so", "alpha");
        CHECK(chdir("/") == 0);
    }).detach();
    atexit(finish_scenario);
    pthread_exit(nullptr);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"dlopen", in_threads<loads>},
        {"iconv", in_threads<converts>},
        {"exceptions", in_threads<throws>},
        {"backtrace", in_threads<traces>},
        {"dl_iterate_phdr", in_threads<iterates>},
        {"malloc", in_threads<allocates>},
        {"all", in_threads<loads, converts, throws, traces, iterates, allocates>},
        {"replaces", replaces},
        {"rebuilds", rebuilds},
        {"loads_late", loads_late},
        {"outlives_main", outlives_main},
        {}};
    return run_harm_scenario(scenarios, argc, argv);
}
