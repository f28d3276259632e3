// Sleeps between two looks. Both return whether `stop` was posted.
#ifndef NESTPROF_WATCHER_PAUSE_H
#define NESTPROF_WATCHER_PAUSE_H

#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

bool is_stopped_within(sem_t *stop, uint64_t ns);

// Cut short by the root's end, lest a watcher that nobody stops keep the run's files open.
bool is_stopped_in_pause(sem_t *stop, pid_t root, uint64_t ns);

#endif
