/* Prints the number of each signal that it catches, and ends with status 7 on the last real-time
 * one. Real-time signals queue, so one that is delivered twice is printed twice. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    sigset_t caught;
    sigemptyset(&caught);
    const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGRTMIN, SIGRTMAX - 1};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&caught, numbers[i]);
    sigprocmask(SIG_BLOCK, &caught, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("%d\n", getpid());
    for (int number; sigwait(&caught, &number) == 0 && number != SIGRTMAX - 1;)
        printf("%d\n", number);
    return 7;
}
