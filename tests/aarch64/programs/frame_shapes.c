/* Spends its time in frames of every shape, and prints the size of a page and whether return
 * addresses are signed. Each function of `shapes` is called by main, and calls no other of them. */
#include <alloca.h>
#include <burn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FRAME __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

/* Its return address stays in the link register. */
FRAME void leaf(int steps) {
    for (int step = 0; step < steps; step++)
        KEEP(step);
}

FRAME void in_leaves(int steps) {
    leaf(steps);
    KEEP(0);
}

/* So short that most samples fall in prologues and epilogues. */
FRAME int branch(int depth) { // NOLINT(misc-no-recursion)
    int count = depth < 2 ? 1 : branch(depth - 1) + branch(depth - 2);
    KEEP(count);
    return count;
}

FRAME void in_short_calls(int steps) {
    KEEP(branch(steps > 0 ? 18 : 0));
}

FRAME void in_a_large_frame(int steps) {
    char unwritten[100000];
    KEEP(unwritten);
    leaf(steps);
    KEEP(unwritten);
}

FRAME void in_a_growing_frame(int steps) {
    KEEP(alloca((size_t)steps / 100));
    leaf(steps);
    KEEP(0);
}

FRAME void in_stubs(int steps) {
    int (*volatile by_pointer)(void) = getpagesize;
    for (int step = 0; step < steps / 10; step++)
        KEEP(by_pointer() + rand()); // NOLINT(cert-msc30-c,cert-msc50-cpp)
}

static int compare(const void *first, const void *second) {
    return strcmp(first, second);
}

FRAME void in_libc(int steps) {
    static char words[300][16];
    for (int word = 0; word < 300; word++)
        snprintf(words[word], sizeof *words, "%d", (word * 7919 + steps) % 1000);
    qsort(words, 300, sizeof *words, compare);
    KEEP(words);
}

static void handler(int number) {
    leaf(100000 * number);
    KEEP(0);
}

FRAME void in_a_handler(int steps) {
    signal(SIGUSR1, handler);
    KEEP(raise(SIGUSR1) + steps);
}

static FRAME int is_signed(void) {
    unsigned long *const frame = __builtin_frame_address(0);
    leaf(1);
    KEEP(frame);
    return frame[1] >> 48 != 0;
}

/* One signature in 128 is zero, so this asks at several depths of the stack. */
static FRAME int is_ever_signed(int depth) { // NOLINT(misc-no-recursion)
    int found = is_signed() || (depth > 0 && is_ever_signed(depth - 1));
    KEEP(&found);
    return found;
}

int main(void) {
    void (*volatile shapes[])(int) = {in_leaves,          in_short_calls, in_a_large_frame,
                                      in_a_growing_frame, in_stubs,       in_libc,
                                      in_a_handler};
    for (size_t shape = 0; shape < sizeof shapes / sizeof *shapes; shape++)
        for (const double start = thread_seconds(); thread_seconds() - start < 0.2;)
            for (int turn = 0; turn < 10; turn++)
                shapes[shape](100000);
    printf("%d %d\n", getpagesize(), is_ever_signed(20));
    return 0;
}
