// Touches fresh pages in several functions, and prints each one's faults as getrusage has them to
// standard error. With the argument "hostile" it does what a sample must not disturb.
#define _GNU_SOURCE
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAGES_AT_ONCE = 500
};

static long faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

// Reads, since the page of zeros costs no memory.
static inline __attribute__((always_inline)) void touch(const char *name, int rounds) {
    size_t page = (size_t)getpagesize(), size = PAGES_AT_ONCE * page;
    long before = faults();
    for (int round = 0; round < rounds; round++) {
        char *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED)
            abort();
        madvise(memory, size, MADV_NOHUGEPAGE);
        for (size_t at = 0; at < size; at += page)
            (void)*(volatile char *)(memory + at);
        munmap(memory, size);
    }
    fprintf(stderr, "%s %ld\n", name, faults() - before);
}

__attribute__((noinline)) static void *few(void *unused) {
    touch("few", 30);
    return unused;
}

__attribute__((noinline)) static void *many(void *unused) {
    touch("many", 70);
    return unused;
}

__attribute__((noinline)) static void *in_thread(void *unused) {
    touch("in_thread", 40);
    return unused;
}

__attribute__((noinline)) static void *in_child(void *unused) {
    touch("in_child", 36);
    return unused;
}

static volatile sig_atomic_t urgent;

static void on_urgent(int number) {
    (void)number;
    urgent++;
}

static int count_descriptors(void) {
    DIR *listing = opendir("/proc/self/fd");
    int count = 0;
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count;
}

// Its own SIGURG is pending for a while, and an exec fails. Counting must go on after both.
static void be_hostile(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGURG);
    signal(SIGURG, on_urgent);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGURG);
    few(NULL);
    printf("while blocked %d\n", urgent);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    execl("/", "/", NULL);
    many(NULL);
    printf("signals %d, descriptors %d\n", urgent, count_descriptors());
}

int main(int count, char **words) {
    if (count > 1 && !strcmp(words[1], "hostile")) {
        be_hostile();
    } else {
        few(NULL);
        many(NULL);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    fflush(stdout);
    if (fork() == 0) {
        in_child(NULL);
        return 0;
    }
    int status = 1;
    wait(&status);
    return status != 0;
}
