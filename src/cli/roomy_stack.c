#include "cli/roomy_stack.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

enum {
    ROOMY_SIZE = 1 << 20,
    GUARD_SIZE = 256 << 10 // wider than any one frame
};

// makecontext passes only integers.
static struct {
    int (*function)(int, char **);
    int argc;
    char **argv;
} call;

static void make_call(void) {
    exit(call.function(call.argc, call.argv));
}

int on_roomy_stack(int (*main_function)(int, char **), int argc, char **argv) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= ROOMY_SIZE)
        return main_function(argc, argv);
    char *guard = mmap(NULL, GUARD_SIZE + ROOMY_SIZE, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    ucontext_t context;
    if (guard == MAP_FAILED || mprotect(guard + GUARD_SIZE, ROOMY_SIZE, PROT_READ | PROT_WRITE) ||
        getcontext(&context))
        return main_function(argc, argv);
    call.function = main_function;
    call.argc = argc;
    call.argv = argv;
    context.uc_stack = (stack_t){.ss_sp = guard + GUARD_SIZE, .ss_size = ROOMY_SIZE};
    context.uc_link = NULL;
    makecontext(&context, make_call, 0);
    setcontext(&context);
    abort();
}
