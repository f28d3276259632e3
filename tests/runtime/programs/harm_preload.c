/* A library to load or preload. Like a tracer, it stands in front of functions that we wrap too. */
#define _GNU_SOURCE
#include "harm_scenario.h"

#include <dlfcn.h>

WORKER(in_library)

void library_work(double seconds) {
    in_library(seconds);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument) {
    static int calls;
    __typeof__(&pthread_create) next = dlsym(RTLD_NEXT, "pthread_create");
    if (__atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED) == 0) {
        SAY("the library saw a thread start\n");
        in_library(0.1);
    }
    return next(thread, attributes, routine, argument);
}
