/* Maps memory in each way that the heap profile must tell apart. Each function's name is a row. */
#define _GNU_SOURCE
#include "scenario.h"

#include <fcntl.h>
#include <sys/mman.h>

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define ROW static __attribute__((noipa))

static inline __attribute__((always_inline)) char *map(size_t size, int protection, int flags) {
    char *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    CHECK(start != MAP_FAILED);
    madvise(start, size, MADV_NOHUGEPAGE); /* else a touch may fill more than its page */
    return start;
}

static inline __attribute__((always_inline)) char *map_filled(size_t size) {
    return memset(map(size, PROT_READ | PROT_WRITE, 0), 1, size);
}

ROW void kept(void) {
    CHECK(map_filled(12 * MB));
}

ROW void unmapped(void) {
    CHECK(munmap(map_filled(40 * MB), 40 * MB) == 0);
}

ROW void holed(void) {
    char *start = map_filled(16 * MB);
    CHECK(munmap(start + 4 * MB, 2 * MB) == 0 && munmap(start, MB) == 0);
    CHECK(munmap(start + 13 * MB, 3 * MB) == 0);
}

ROW void partly_touched(void) {
    memset(map(256 * MB, PROT_READ | PROT_WRITE, 0) + 100 * MB, 1, 6 * MB);
}

ROW void untouched(void) {
    map(256 * MB, PROT_READ | PROT_WRITE, 0);
    map(256 * MB, PROT_READ | PROT_WRITE, MAP_NORESERVE);
    map(MB, PROT_NONE, 0);
    map(MB, PROT_READ | PROT_WRITE, MAP_STACK);
}

ROW void given_back(void) {
    char *start = map_filled(8 * MB);
    CHECK(mmap64(start, 5 * MB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
          start);
}

ROW void grown(void) {
    char *start = map_filled(4 * KB);
    for (size_t size = 4 * KB; size < 8 * MB; size *= 2) {
        start = mremap(start, size, 2 * size, MREMAP_MAYMOVE);
        CHECK(start != MAP_FAILED);
        memset(start + size, 1, size);
    }
    CHECK(mremap(start, 8 * MB, (size_t)1 << 60, 0) == MAP_FAILED);
}

ROW void many_small(void) {
    for (int i = 0; i < 2048; i++) {
        CHECK(map_filled(8 * KB));
    }
}

ROW void from_a_file(void) {
    int file = open(arguments[0], O_RDONLY);
    CHECK(mmap(NULL, MB, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0) != MAP_FAILED);
}

ROW void through_malloc(void) {
    static void *volatile block;
    block = malloc(20 * MB);
    memset(block, 1, 20 * MB);
}

static void in_every_way(void) {
    unmapped();
    holed();
    given_back();
    grown();
    kept();
    partly_touched();
    untouched();
    many_small();
    from_a_file();
    through_malloc();
}

ROW void *small_blocks(void) {
    static void **chain;
    for (int i = 0; i < 250; i++) {
        void **link = malloc(4000);
        *link = chain;
        chain = link;
    }
    return chain;
}

ROW void large_blocks(void) {
    static void *volatile block;
    block = malloc(1000000);
    CHECK(block);
}

ROW void mappings(void) {
    CHECK(map(1000000, PROT_READ | PROT_WRITE, 0));
}

/* Each step adds a million bytes to three holders. A file has the count of steps. */
static void until_killed(void) {
    int file = open(arguments[2], O_RDWR);
    volatile long *steps = mmap(NULL, sizeof *steps, PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(steps != MAP_FAILED);
    for (; *steps < 300; ++*steps) {
        small_blocks();
        large_blocks();
        mappings();
        for (double end = wall_seconds() + 0.001; wall_seconds() < end;)
            ;
    }
    pause();
}

static void touches_and_runs_on(void) {
    partly_touched();
    for (;;)
        burn(1);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"in_every_way", in_every_way},
                                                {"until_killed", until_killed},
                                                {"touches_and_runs_on", touches_and_runs_on},
                                                {0}};
    return run_scenario(scenarios, argc, argv);
}
