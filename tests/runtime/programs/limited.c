// limited SCENARIO: makes many timers and stacks while something is short, prints one line that
// depends on neither, and exits with status 5.
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum {
    TIMERS = 3000,
    MEGABYTE = 1 << 20
};

// Not linked with the runtime, which would count against the program's limits when alone too.
static void (*begin)(const char *), (*end)(const char *);

static __attribute__((noinline)) void work(void) {
    burn(0.03);
    for (int i = 0; begin && i < TIMERS; i++) {
        char name[32];
        snprintf(name, sizeof name, "timer %d", i);
        errno = EDOM;
        begin(name);
        end(name);
        CHECK(errno == EDOM);
    }
    burn(0.03);
}

static void fill_the_disk(void) {
    static const char block[4096];
    int file = open("filler", O_WRONLY | O_CREAT | O_APPEND, 0600);
    while (write(file, block, sizeof block) > 0)
        ;
    CHECK(errno == ENOSPC);
    work();
}

static void use_every_descriptor(void) {
    int count = 0;
    while (dup(STDIN_FILENO) >= 0)
        count++;
    printf("%d descriptors, ", count);
    work();
}

static void use_all_address_space(void) {
    for (size_t size = 1UL << 30; size >= 4096; size /= 2)
        while (mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            ;
    work();
}

// What it may lock is all its own, whatever the runtime has mapped since.
static void lock_future_memory(void) {
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && mlockall(MCL_FUTURE) == 0);
    work();
    void *all = mmap(NULL, limit.rlim_cur, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    printf("%s, ", all == MAP_FAILED ? "refused" : "locked");
}

static void lock_all_memory(void) {
    printf("mlockall %d, ", mlockall(MCL_CURRENT | MCL_FUTURE));
    work();
}

static void name_without_end(void) {
    static char name[MEGABYTE];
    memset(name, 'x', sizeof name - 1);
    for (int i = 0; begin && i < 100; i++) {
        name[i] = 'y';
        begin(name);
        end(name);
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"work", work},
                                                {"fill_the_disk", fill_the_disk},
                                                {"use_every_descriptor", use_every_descriptor},
                                                {"use_all_address_space", use_all_address_space},
                                                {"lock_future_memory", lock_future_memory},
                                                {"lock_all_memory", lock_all_memory},
                                                {"name_without_end", name_without_end},
                                                {0}};
    static char buffer[256];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    void *self = dlopen(NULL, RTLD_NOW);
    begin = dlsym(self, "nestprof_begin");
    end = dlsym(self, "nestprof_end");
    run_scenario(scenarios, argc, argv);
    puts("done");
    return 5;
}
