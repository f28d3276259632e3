// Makes the runtime read memory that it cannot be sure of, whether or not a sample comes.
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static stack_t alternate = {.ss_flags = SS_DISABLE}; // far from the stack, so it is checked

static void *in_thread(void *unused) {
    return unused;
}

int main(void) {
    pthread_t thread;
    // The creator's stack is walked.
    if (pthread_create(&thread, NULL, in_thread, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    sigaltstack(&alternate, &alternate);
    puts("done");
    return 0;
}
