/* Allocates heavily in two threads and a child. With -DOWN_MALLOC it has an allocator of its own,
 * which counts its calls and aborts if one interrupts another. */
#include "harm_scenario.h"

#include <stdatomic.h>

static atomic_long calls;

#ifdef OWN_MALLOC
enum {
    HEADER = 16
};

static _Alignas(HEADER) char heap[64 << 20];
static atomic_size_t used;
static _Thread_local volatile int inside;

void *malloc(size_t size) {
    CHECK(!inside++);
    calls++;
    size_t whole = (size + HEADER - 1) / HEADER * HEADER + HEADER;
    size_t start = atomic_fetch_add(&used, whole);
    CHECK(start + whole <= sizeof heap);
    memcpy(heap + start, &size, sizeof size);
    for (volatile int pause = 0; pause < 200; pause++)
        ;
    inside--;
    return heap + start + HEADER;
}

void free(void *memory) {
    CHECK(!inside && (!memory || (size_t)((char *)memory - heap) < sizeof heap));
}

void *calloc(size_t count, size_t size) {
    return malloc(count * size); // NOLINT(clang-analyzer-optin.portability.UnixAPI): ours takes 0
}

void *realloc(void *memory, size_t size) {
    size_t old = 0;
    void *moved = malloc(size);
    if (memory) {
        memcpy(&old, (char *)memory - HEADER, sizeof old);
        memcpy(moved, memory, old < size ? old : size);
    }
    return moved;
}
#endif

WORKER(in_thread)
WORKER(in_child)

static void allocate_often(void) {
    for (size_t i = 0; i < 30000; i++) {
        char *volatile memory = malloc(1 + i % 200);
        memory[0] = 1;
        free(memory);
    }
}

static void *work(void *unused) {
    allocate_often();
    in_thread(0.1);
    return unused;
}

static void allocates(void) {
    calls = 0;
    pthread_t thread = start_thread(work);
    allocate_often();
    pthread_join(thread, NULL);
    pid_t pid = fork();
    if (pid == 0) {
        allocate_often();
        in_child(0.1);
        _exit(0);
    }
    await_success(pid);
    SAY("%ld calls of its own allocator\n", calls);
}

/* For a sanitizer to find. */
static void overflows(void) {
    allocates();
    volatile size_t size = 8;
    volatile char *memory = malloc(size);
    memory[size] = 1;
    free((void *)memory);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {
        {"allocates", allocates}, {"overflows", overflows}, {0}};
    return run_scenario(scenarios, argc, argv);
}
