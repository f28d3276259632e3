/* A library for isolated_host.c, which loads it out of the reach of preloading. */
#include "scenario.h"

#include <dlfcn.h>
#include <signal.h>
#include <threads.h>

BURNER(in_posix_thread)
BURNER(in_c11_thread)
BURNER(in_early_thread)

/* The host has one too. */
const char *whose(void) {
    return "plugin";
}

static void *posix_worker(void *unused) {
    sigset_t all;
    sigfillset(&all);
    if (getenv("PLUGIN_BLOCKS"))
        pthread_sigmask(SIG_BLOCK, &all, NULL);
    in_posix_thread(0.1);
    pthread_exit(unused);
}

static int c11_worker(void *unused) {
    in_c11_thread(0.1);
    return unused != NULL;
}

static void *early_worker(void *unused) {
    in_early_thread(0.1);
    return unused;
}

__attribute__((constructor)) static void start_early(void) {
    if (getenv("PLUGIN_STARTS_EARLY"))
        pthread_join(start_thread(early_worker), NULL);
}

void run_threads(void) {
    CHECK(!strcmp(whose(), "plugin"));
    pthread_key_t key;
    CHECK(pthread_key_create(&key, NULL) == 0 && !pthread_getspecific(key));
    CHECK(pthread_setspecific(key, &key) == 0);
    pthread_join(start_thread(posix_worker), NULL);
    thrd_t thread;
    CHECK(thrd_create(&thread, c11_worker, NULL) == thrd_success);
    CHECK(thrd_join(thread, NULL) == thrd_success && pthread_getspecific(key) == &key);
    pthread_setspecific(key, NULL); /* the next namespace has the same key */
}

static void refuse(int number) {
    CHECK(!number);
}

void take_signal_and_exec(void) {
    struct sigaction before;
    CHECK(sigaction(SIGURG, &(struct sigaction){.sa_handler = refuse}, &before) == 0);
    CHECK(before.sa_handler == SIG_DFL);
    run_threads();
    execve("/bin/true", (char *[]){"true", NULL}, (char *[]){NULL});
    abort();
}
