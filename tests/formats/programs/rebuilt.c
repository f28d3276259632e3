// Spends time in two leaves, in a signal handler, a thread, a coroutine and a callback.
// PAD_LEAVES and PAD_CALLERS add that many bytes of code, as an edit of the source would.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>

#define TEXT(number) #number
#define PADDING(size) __asm__ volatile(".fill " TEXT(size) ", 1, 0x90")
#define WHOLE __attribute__((noinline))

static volatile unsigned long sink;

#ifdef PAD_LEAVES
WHOLE void added(void) {
    PADDING(PAD_LEAVES);
}
#endif

WHOLE void heavy(void) {
    for (unsigned long i = 0; i < 2000000; i++)
        sink += i;
}

WHOLE void light(void) {
    for (unsigned long i = 0; i < 1000000; i++)
        sink ^= i;
}

WHOLE void tail_caller(void) {
    sink++;
    light();
}

static void on_alarm(int number) {
    (void)number;
    light();
    sink++;
}

static int compare(const void *left, const void *right) {
    light();
    return *(const int *)left - *(const int *)right;
}

static void *in_thread(void *unused) {
    for (int i = 0; i < 10; i++)
        heavy();
    return unused;
}

static void in_coroutine(void) {
    in_thread(NULL);
    sink++;
}

static void run_unusual_stacks(void) {
    static char stack[1 << 18];
    static ucontext_t coroutine, home;
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, in_coroutine, 0);
    swapcontext(&home, &coroutine);
    int numbers[] = {5, 3, 8, 1, 9, 2, 7, 4};
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
    signal(SIGVTALRM, on_alarm);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 20000}, {0, 20000}}, NULL);
}

int main(int count, char **arguments) {
    (void)arguments;
#ifdef PAD_CALLERS
    PADDING(PAD_CALLERS);
#endif
    if (count > 1)
        run_unusual_stacks();
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 4;) {
        heavy();
        tail_caller();
    }
    return 0;
}
