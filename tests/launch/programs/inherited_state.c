/* Writes what it inherited to the file that it is given: signal settings and open descriptors. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>

enum {
    CHECKED = 32
};

int main(int argc, char **argv) {
    int is_open[CHECKED];
    for (int file = 0; file < CHECKED; file++)
        is_open[file] = fcntl(file, F_GETFD) >= 0;
    FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
    if (!out)
        return 1;
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int i = 0; i < CHECKED; i++) {
        struct sigaction action;
        if (is_open[i])
            fprintf(out, "open %d\n", i);
        if (i && sigismember(&mask, i))
            fprintf(out, "blocked %d\n", i);
        if (i && sigaction(i, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            fprintf(out, "ignored %d\n", i);
    }
    return fclose(out) == 0 ? 5 : 1;
}
