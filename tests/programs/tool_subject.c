// tool_subject STATUS [fork]: works, leaks 1000 bytes for each rank up to its own, touches 4000
// pages, sleeps 50 times, prints its CPU seconds, page faults and context switches, and exits with
// STATUS. With "fork", a child that does nothing is started after the work.
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PAGES = 4000,
    SLEEPS = 50
};

static void *volatile block;

__attribute__((noinline)) static void work(long steps) {
    for (volatile long step = 0; step < steps; step++)
        continue;
}

__attribute__((noinline)) static void leak(size_t size) {
    block = malloc(size);
    block = NULL;
}

static void touch_pages(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), size = PAGES * page;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        pages[at] = 1;
}

static long number_in(const char *variable, long fallback) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : fallback;
}

int main(int count, char **words) {
    long share = 1 + number_in("OMPI_COMM_WORLD_RANK", number_in("PMI_RANK", 0));
    leak(1000 * (size_t)share);
    work(share * number_in("STEPS", 1000000));
    if (count > 2 && fork() == 0)
        _exit(0);
    wait(NULL);
    touch_pages();
    for (int i = 0; i < SLEEPS; i++)
        usleep(100);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%f %ld %ld\n", (double)clock() / CLOCKS_PER_SEC, usage.ru_minflt + usage.ru_majflt,
           usage.ru_nvcsw + usage.ru_nivcsw);
    return (int)strtol(words[1], NULL, 10);
}
