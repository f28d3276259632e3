/* Allocates and maps where a heap profiler is likeliest to do harm. Links harm_heap_library.c. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>

#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)

extern char *early_block, *early_mapping;
extern long wrapped_mappings;

static atomic_bool over;

static char *map(size_t size) {
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Sizes that are always recorded, and sizes that are sampled. */
static void allocate(void) {
    for (size_t size = 8 * MB; size; size /= 16) {
        char *volatile block = malloc(size);
        CHECK(block);
        block[0] = 'a';
        block = realloc(block, 2 * size);
        CHECK(block && block[0] == 'a');
        free(block);
    }
}

static void map_and_unmap(void) {
    for (size_t size = 8 * MB; size >= 8 * KB; size /= 32) {
        char *mapping = map(size);
        CHECK(mapping != MAP_FAILED);
        mapping[0] = 'm';
        mapping = mremap(mapping, size, 2 * size, MREMAP_MAYMOVE);
        CHECK(mapping != MAP_FAILED && mapping[0] == 'm');
        CHECK(munmap(mapping + size, size) == 0 && munmap(mapping, size) == 0);
    }
}

static void use_memory(void) {
    allocate();
    map_and_unmap();
}

static void *keep_using_memory(void *unused) {
    while (!over)
        use_memory();
    return unused;
}

static char *first_block;
static bool has_run_out;

static void allocate_first(void) {
    use_memory();
    first_block = calloc(MB, 1);
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(void) = allocate_first;

__attribute__((destructor)) static void allocate_last(void) {
    if (!has_run_out) /* what libc caches keeps it from giving the address space back */
        use_memory();
}

static void before_main(void) {
    CHECK(first_block && first_block[MB - 1] == 0);
    early_block = realloc(early_block, 4 * MB);
    early_mapping = mremap(early_mapping, MB, 4 * MB, MREMAP_MAYMOVE);
    SAY("%c %c %ld\n", early_block[0], early_mapping[0], wrapped_mappings);
    free(first_block);
    free(early_block);
    CHECK(munmap(early_mapping, 4 * MB) == 0);
}

/* The loader allocates its messages, and a lookup of ours would discard the one that is waiting. */
static void *look_up_missing_names(void *unused) {
    enum {
        LENGTH = 200000
    };
    char *name = calloc(LENGTH + 1, 1);
    memset(name, 'x', LENGTH);
    for (int i = 0; i < 50; i++) {
        CHECK(!dlsym(RTLD_DEFAULT, name));
        use_memory();
        const char *message = dlerror();
        CHECK(message && strstr(message, name));
        void *library = dlopen("libm.so.6", RTLD_NOW);
        CHECK(library && dlsym(library, "cos") && dlclose(library) == 0);
    }
    free(name);
    return unused;
}

static void in_dlsym(void) {
    pthread_t thread = start_thread(look_up_missing_names);
    look_up_missing_names(NULL);
    pthread_join(thread, NULL);
}

static void (*volatile handlers_work)(void);
static atomic_int handled;

static void on_alarm(int number) {
    (void)number;
    int saved_errno = errno;
    handlers_work();
    handled++;
    errno = saved_errno;
}

static void interrupt(void (*work)(void), void (*in_handler)(void)) {
    handlers_work = in_handler;
    for (handled = 0; handled < 100;) {
        int before = handled;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50 + 3 * before}, NULL);
        while (handled == before)
            work();
    }
}

/* libc allows each of these. The stack has a guard, and little room beyond the kernel's frame. */
static void in_handlers(void) {
    size_t size = (size_t)MINSIGSTKSZ + 4 * KB;
    char *stack = map(4 * KB + size);
    CHECK(mprotect(stack, 4 * KB, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack + 4 * KB, .ss_size = size}, NULL) == 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_ONSTACK}, NULL);
    interrupt(use_memory, map_and_unmap);
    interrupt(map_and_unmap, use_memory);
}

static void around_fork(void) {
    pthread_atfork(use_memory, use_memory, use_memory);
    pthread_t threads[] = {start_thread(keep_using_memory), start_thread(keep_using_memory)};
    char *block = malloc(4 * MB), *mapping = map(4 * MB);
    for (int i = 0; i < 20; i++) {
        pid_t child = fork();
        if (child == 0) {
            free(block);
            CHECK(munmap(mapping, 4 * MB) == 0);
            use_memory();
            _exit(0);
        }
        await_success(child);
    }
    over = true;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    free(block);
}

static pthread_key_t key;
static atomic_int destroyed;

/* Sets its key again, so that it runs in each of libc's rounds, the last ones after ours. */
static void destroy(void *block) {
    free(block);
    use_memory();
    destroyed++;
    pthread_setspecific(key, malloc(MB));
}

static void *end_with_a_block(void *how) {
    pthread_setspecific(key, malloc(MB));
    if (how == &key)
        pthread_exit(NULL);
    if (how) {
        pthread_cancel(pthread_self());
        use_memory(); /* which has no cancellation point */
        destroyed++;
        pthread_testcancel();
    }
    return NULL;
}

static void at_threads_end(void) {
    CHECK(pthread_key_create(&key, destroy) == 0);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN + 16 * KB);
    void *const ways[] = {NULL, &key, &destroyed};
    for (int i = 0; i < 30; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, &small, end_with_a_block, ways[i % 3]) == 0);
        pthread_join(thread, NULL);
    }
    SAY("%d\n", destroyed);
}

/* The process ends while other threads allocate. */
static void at_exit(void) {
    start_thread(keep_using_memory);
    start_thread(keep_using_memory);
    for (int i = 0; i < 100; i++)
        use_memory();
}

/* Under a limit on address space. What failed must leave what there was. */
static void runs_out(void) {
    char *kept = malloc(MB), *mapping = map(MB);
    kept[0] = mapping[0] = 'k';
    void **chain = NULL;
    for (size_t size = 4 * MB; size >= sizeof *chain; size /= 8) {
        for (void **link; (link = malloc(size)); chain = link)
            *link = chain;
        CHECK(errno == ENOMEM);
    }
    errno = 0;
    CHECK(!realloc(kept, 64 * MB) && errno == ENOMEM);
    errno = 0;
    CHECK(map(64 * MB) == MAP_FAILED && errno == ENOMEM);
    errno = 0;
    CHECK(mremap(mapping, MB, 64 * MB, MREMAP_MAYMOVE) == MAP_FAILED && errno == ENOMEM);
    void *aligned = NULL;
    CHECK(posix_memalign(&aligned, 64, 64 * MB) == ENOMEM && !aligned);
    for (void **next; chain; chain = next) {
        next = *chain;
        free(chain);
    }
    has_run_out = true;
    SAY("%c %c\n", kept[0], mapping[0]);
}

static void says_failure(bool failed) {
    SAY("%d %d\n", failed, errno);
    errno = EDOM;
}

static void keeps_errors(void) {
    volatile size_t huge = SIZE_MAX;
    errno = EDOM;
    char *mapping = map(8 * MB);
    says_failure(mapping == MAP_FAILED);
    says_failure(munmap(mapping + 1, MB));
    says_failure(munmap(mapping, 0));
    says_failure(munmap(mapping, huge));
    says_failure(map(0) == MAP_FAILED);
    says_failure(map(huge) == MAP_FAILED);
    says_failure(mremap(mapping, MB, 2 * MB, 0) == MAP_FAILED);
    says_failure(mremap(mapping, MB, MB, MREMAP_MAYMOVE | MREMAP_FIXED, mapping + 4 * MB) !=
                 mapping + 4 * MB);
    says_failure(munmap(mapping, 8 * MB));
    void *volatile blocks[] = {malloc(huge), calloc(huge, 2), reallocarray(NULL, huge, 2),
                               malloc(8 * MB)};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
        says_failure(!blocks[i]);
        free(blocks[i]);
    }
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {{"before_main", before_main},
                                                {"in_dlsym", in_dlsym},
                                                {"in_handlers", in_handlers},
                                                {"around_fork", around_fork},
                                                {"at_threads_end", at_threads_end},
                                                {"at_exit", at_exit},
                                                {"runs_out", runs_out},
                                                {"keeps_errors", keeps_errors},
                                                {0}};
    return run_harm_scenario(scenarios, argc, argv);
}
