/* Closes every descriptor, again and again, and opens files of its own under the same numbers.
 * Meanwhile its stacks vary, so that the profile has to grow. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>

enum {
    FIRST = 3,
    FILES = 4,
    CLOSED = 64,
    DEPTH = 40
};

static volatile unsigned long sink;
static atomic_bool finished;

/* Each bit of `path` chooses the place of one call. */
static __attribute__((noinline)) void branch(unsigned long path, int depth) {
    if (depth == 0) {
        for (int i = 0; i < 20000; i++)
            sink++;
    } else if (path & 1) {
        branch(path >> 1, depth - 1);
        sink += 3;
    } else {
        branch(path >> 1, depth - 1);
        sink ^= 5;
    }
}

static __attribute__((noinline)) void wander(double seconds) {
    static unsigned long path = 1;
    double start = thread_seconds();
    while (thread_seconds() < start + seconds)
        for (int i = 0; i < 50; i++)
            branch((path = path * 6364136223846793005UL + 1) >> 20, DEPTH);
    report(__func__, thread_seconds() - start);
}

static void open_own_files(void) {
    for (int descriptor = FIRST; descriptor < CLOSED; descriptor++)
        close(descriptor);
    for (int i = 0; i < FILES; i++) {
        char name[] = {(char)('a' + i), '\0'};
        CHECK(open(name, O_RDWR | O_CREAT, 0600) == FIRST + i);
    }
}

static void check_own_files(void) {
    struct stat file;
    for (int i = 0; i < FILES; i++)
        CHECK(fstat(FIRST + i, &file) == 0 && file.st_size == 0);
}

static void alone(void) {
    for (int round = 0; round < 4; round++) {
        open_own_files();
        wander(0.05);
        check_own_files();
    }
    SAY("the files are untouched\n");
}

static void in_child(void) {
    pid_t pid = fork();
    if (pid == 0) {
        alone();
        exit(0);
    }
    await_success(pid);
}

static void *do_nothing(void *unused) {
    return unused;
}

static void *wander_in_thread(void *unused) {
    for (int i = 0; i < 200; i++)
        pthread_join(start_thread(do_nothing), NULL);
    wander(0.15);
    finished = 1;
    return unused;
}

static void beside_a_thread(void) {
    pthread_t thread = start_thread(wander_in_thread);
    while (!finished) {
        open_own_files();
        usleep(20);
        check_own_files();
    }
    pthread_join(thread, NULL);
    SAY("the files are untouched\n");
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"alone", alone}, {"in_child", in_child}, {"beside_a_thread", beside_a_thread}, {0}};
    return run_scenario(scenarios, argc, argv);
}
