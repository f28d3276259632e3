/* Waits once in the way that its argument names, and prints for how many seconds. */
#include "burn.h"

#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PAUSE_US = 800000
};

static double waited;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t ready;

#define TIMED(statement)                                                                           \
    do {                                                                                           \
        waited = -wall_seconds();                                                                  \
        statement;                                                                                 \
        waited += wall_seconds();                                                                  \
    } while (0)

__attribute__((noinline)) static void await_time(void) {
    TIMED(usleep(PAUSE_US));
}

__attribute__((noinline)) static void await_child(void) {
    pid_t child = fork();
    if (!child) {
        usleep(PAUSE_US);
        _exit(0);
    }
    TIMED(waitpid(child, NULL, 0));
}

__attribute__((noinline)) static void *await_mutex(void *unused) {
    pthread_barrier_wait(&ready);
    TIMED(pthread_mutex_lock(&mutex));
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void hold_mutex(void) {
    pthread_t thread;
    pthread_mutex_lock(&mutex);
    pthread_create(&thread, NULL, await_mutex, NULL);
    pthread_barrier_wait(&ready);
    usleep(PAUSE_US);
    pthread_mutex_unlock(&mutex);
    pthread_join(thread, NULL);
}

__attribute__((noinline)) static void await_critical(void) {
    pthread_barrier_wait(&ready);
    waited = -wall_seconds();
#pragma omp critical
    waited += wall_seconds();
    __asm__ volatile("");
}

static void hold_critical(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
        await_critical();
    } else {
#pragma omp critical
        {
            pthread_barrier_wait(&ready);
            usleep(PAUSE_US);
        }
    }
}

static void share_work(void) {
#pragma omp parallel num_threads(2)
    burn(0.4);
}

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    pthread_barrier_init(&ready, NULL, 2);
    if (!strcmp(how, "time"))
        await_time();
    else if (!strcmp(how, "child"))
        await_child();
    else if (!strcmp(how, "mutex"))
        hold_mutex();
    else if (!strcmp(how, "critical"))
        hold_critical();
    else
        TIMED(share_work());
    printf("%f\n", waited);
    return 0;
}
