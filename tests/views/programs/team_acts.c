/* Two threads work in `assemble` and then in `solve`. With an argument it then prints its pid,
 * holds 64 MiB until SIGUSR1, and waits to be killed. */
#include "burn.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 64 << 20
};

static volatile double sink;

__attribute__((noipa)) static void assemble(void) {
#pragma omp parallel num_threads(2)
    sink = burn(0.1);
    sink = 0;
}

__attribute__((noipa)) static void solve(void) {
#pragma omp parallel num_threads(2)
    sink = burn(0.15);
    sink = 1;
}

int main(int argc, char **argv) {
    sigset_t release;
    (void)argv;
    sigemptyset(&release);
    sigaddset(&release, SIGUSR1);
    sigprocmask(SIG_BLOCK, &release, NULL);
    assemble();
    solve();
    if (argc < 2)
        return 0;
    void *block = mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (block == MAP_FAILED)
        return 1;
    memset(block, 1, BLOCK_SIZE);
    printf("%d\n", getpid());
    fflush(stdout);
    sigwait(&release, &(int){0});
    munmap(block, BLOCK_SIZE);
    for (;;)
        pause();
}
