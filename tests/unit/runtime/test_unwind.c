// Walks real stacks whose callers are known, with each way of finding modules.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "unwind_code.h"
#include "unwind_sampler.h"

#define FRAME __attribute__((noinline))

static volatile size_t vary = 40; // keeps the compiler from knowing a size

static size_t count_frames(const char *function) {
    size_t count = 0;
    for (size_t i = 0; i < last_stack.depth; i++)
        count += strcmp(frame_function(last_stack.frames[i]), function) == 0;
    return count;
}

static void assert_whole(bool recovered) {
    assert_int_equal(last_stack.end, UNWIND_WHOLE);
    assert_int_equal(last_stack.recovered, recovered);
}

FRAME void sample_here(void) {
    raise(SIGURG);
}

FRAME void descend(size_t depth, void (*bottom)(void)) {
    if (depth > 1)
        descend(depth - 1, bottom);
    else
        bottom();
    vary = 40;
}

// Its frame needs the frame pointer and, from gcc, DWARF expressions.
FRAME void realigned(void (*callee)(void)) {
    _Alignas(64) volatile char aligned[64] = {0};
    volatile char *sized = __builtin_alloca(vary);
    sized[0] = aligned[0];
    callee();
    aligned[0] = sized[0];
}

static void deep_stack_is_whole(void **state) {
    (void)state;
    descend(1000, sample_here);
    assert_whole(false);
    assert_int_equal(count_frames("descend"), 1000);
    assert_int_equal(count_frames("main"), 1);
}

static void truncation_keeps_the_leaf(void **state) {
    (void)state;
    descend(2 * SAMPLER_CAPACITY, sample_here);
    assert_int_equal(last_stack.end, UNWIND_TRUNCATED);
    assert_int_equal(last_stack.depth, SAMPLER_CAPACITY);
    assert_int_equal(count_frames("sample_here"), 1);
}

FRAME void own_handler(int number) {
    (void)number;
    realigned(sample_here);
}

static void passes_a_handler_on_an_alternate_stack(void **state) {
    (void)state;
    struct sigaction action = {.sa_handler = own_handler, .sa_flags = SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    assert_whole(false);
    assert_int_equal(count_frames("own_handler"), 1);
    assert_int_equal(count_frames("main"), 1);
}

static void coroutine_is_whole(void **state) {
    (void)state;
    static char memory[1 << 16];
    static ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = memory, .ss_size = sizeof memory};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, sample_here, 0);
    swapcontext(&caller, &coroutine);
    assert_whole(false);
    assert_string_equal(frame_function(last_stack.frames[last_stack.depth - 2]), "sample_here");
}

static void nothing(void) {}

static void assert_recovers(void (*kernel)(void)) {
    descend(500, nothing); // leaves stale return addresses
    realigned(kernel);
    assert_whole(true);
    assert_string_equal(frame_function(last_stack.frames[1]), "realigned");
    assert_int_equal(count_frames("descend"), 0);
    assert_int_equal(count_frames("main"), 1);
}

static void recovers_from_bad_unwind_data(void **state) {
    (void)state;
    assert_recovers(kernel_with_empty_fde);
    assert_recovers(kernel_without_fde);
}

static void recovers_from_generated_code(void **state) {
    (void)state;
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, generated_code, generated_code_size);
    assert_int_equal(mprotect(page, 4096, PROT_READ | PROT_EXEC), 0);
    __builtin___clear_cache(page, (char *)page + generated_code_size);
    assert_recovers((void (*)(void))page);
    assert_in_range(last_stack.frames[0], (uintptr_t)page, (uintptr_t)page + generated_code_size);
    munmap(page, 4096);
}

// The unwinder is not told of the unloading, as when glibc does it.
static unwind_frame frame_in_plugin(const char *relative_path) {
    assert_int_equal(chdir(PLUGIN_DIRECTORY), 0);
    void *plugin = dlopen(relative_path, RTLD_NOW);
    assert_int_equal(chdir("/"), 0);
    ((void (*)(void (*)(void)))dlsym(plugin, "plugin_call"))(sample_here);
    dlclose(plugin);
    assert_whole(false);
    size_t i = 0;
    while (i < last_stack.depth && !strstr(frame_path(last_stack.frames[i]), relative_path + 1))
        i++;
    assert_true(i < last_stack.depth);
    assert_int_equal(frame_path(last_stack.frames[i])[0], '/');
    return last_stack.frames[i];
}

static void assert_ids_stay_apart(const char *one, const char *other) {
    unwind_frame first = frame_in_plugin(one), second = frame_in_plugin(other);
    size_t named = modules_named;
    assert_int_not_equal(first >> 48, second >> 48);
    for (int i = 0; i < 600; i++) {
        assert_int_equal(frame_in_plugin(one), first);
        assert_int_equal(frame_in_plugin(other), second);
    }
    assert_int_equal(modules_named, named);
}

static void each_file_keeps_one_id(void **state) {
    (void)state;
    assert_ids_stay_apart("./libunwind_plugin3.so", "./libunwind_plugin9.so");
    assert_ids_stay_apart("./libunwind_plugin40000.so", "./libunwind_plugin40001.so");
}

static void modules_are_named_again_after_fork(void **state) {
    (void)state;
    sample_here();
    size_t named = modules_named;
    unwind_after_fork();
    sample_here();
    for (size_t i = 0; i < last_stack.depth; i++)
        assert_true(last_stack.frames[i] >> 48 > named);
}

// Passes through the PLT, lazy binding, the vDSO, the loader and a library's start-up code.
static void load_and_unload(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    void *plugin = dlopen(PLUGIN_DIRECTORY "/libunwind_plugin3.so", RTLD_LAZY);
    unwind_before_unload();
    dlclose(plugin);
    unwind_after_unload();
    realigned(nothing);
}

static void single_step(void (*function)(void)) {
    if (single_stepper)
        single_stepper(function);
    else
        skip();
}

static void every_instruction_unwinds(void **state) {
    (void)state;
    tally = (struct tally){0};
    single_step(load_and_unload);
    assert_true(tally.samples > 1000);
    assert_int_equal(tally.whole, tally.samples);
    assert_true(tally.recovered < tally.samples / 50);
}

static int leave(void *unused) {
    return unused != NULL;
}

// The child shares our memory, and is stepped from its first instruction as we wait.
static void start_child(void) {
    static _Alignas(16) char memory[1 << 16];
    waitpid(clone(leave, memory + sizeof memory, CLONE_VM | CLONE_VFORK | SIGCHLD, NULL), NULL, 0);
}

static void both_sides_of_clone_unwind(void **state) {
    (void)state;
    tally = (struct tally){0};
    single_step(start_child);
    assert_int_equal(tally.whole, tally.samples);
    assert_int_equal(tally.recovered, 0);
}

static void *churn(void *stop) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (!__atomic_load_n((bool *)stop, __ATOMIC_RELAXED))
        dlclose(dlopen(PLUGIN_DIRECTORY "/libunwind_plugin9.so", RTLD_NOW));
    return NULL;
}

static void survives_loading_in_another_thread(void **state) {
    (void)state;
    bool stop = false;
    pthread_t thread;
    pthread_create(&thread, NULL, churn, &stop);
    tally = (struct tally){0};
    sampler_set_interval(200000);
    while (tally.samples < 1000)
        load_and_unload();
    sampler_set_interval(0);
    __atomic_store_n(&stop, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    assert_true(tally.whole >= tally.samples * 995 / 1000);
}

static int with_find_object(void **state) {
    (void)state;
    sampler_install();
    return 0;
}

static int without_find_object(void **state) {
    setenv("NESTPROF_FIND_OBJECT", "0", 1);
    return with_find_object(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deep_stack_is_whole),
        cmocka_unit_test(truncation_keeps_the_leaf),
        cmocka_unit_test(passes_a_handler_on_an_alternate_stack),
        cmocka_unit_test(coroutine_is_whole),
        cmocka_unit_test(recovers_from_bad_unwind_data),
        cmocka_unit_test(recovers_from_generated_code),
        cmocka_unit_test(each_file_keeps_one_id),
        cmocka_unit_test(modules_are_named_again_after_fork),
        cmocka_unit_test(every_instruction_unwinds),
        cmocka_unit_test(both_sides_of_clone_unwind),
        cmocka_unit_test(survives_loading_in_another_thread),
    };
    // The unwinder starts once in a process, so each way gets its own.
    pid_t child = fork();
    if (child == 0)
        exit(cmocka_run_group_tests_name("link map", tests, without_find_object, NULL));
    int status = 1;
    waitpid(child, &status, 0);
    return cmocka_run_group_tests_name("_dl_find_object", tests, with_find_object, NULL) || status;
}
