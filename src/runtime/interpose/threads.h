// Thread creation by any copy of libc.
#ifndef NESTPROF_RUNTIME_INTERPOSE_THREADS_H
#define NESTPROF_RUNTIME_INTERPOSE_THREADS_H

#include <pthread.h>
#include <threads.h>

// Each does what `real` does, and the thread is sampled.
int threads_create_posix(__typeof__(&pthread_create) real, pthread_t *handle,
                         const pthread_attr_t *attributes, void *(*routine)(void *),
                         void *argument);
int threads_create_c11(__typeof__(&thrd_create) real, thrd_t *handle, thrd_start_t routine,
                       void *argument);

#endif
