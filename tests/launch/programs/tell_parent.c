/* Queues a signal with a value for its parent. With `listen COMMAND...` it is that parent. */
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 3)
        return sigqueue(getppid(), SIGRTMIN, (union sigval){.sival_int = 42});
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    pid_t child = fork();
    if (child == 0)
        return execv(argv[2], argv + 2);
    siginfo_t signal;
    int status;
    if (sigwaitinfo(&wanted, &signal) < 0 || waitpid(child, &status, 0) < 0)
        return 1;
    printf("%d from %s\n", signal.si_value.sival_int, signal.si_pid == child ? "my child" : "afar");
    printf("status %d\n", status);
    return 0;
}
