// Sends SAMPLE_SIGNAL to a thread for the program. The kernel drops it if a tick is pending there,
// so the thread is told that it is owed one. Everything here is signal safe.
#ifndef NESTPROF_RUNTIME_SIGNALS_SIGNAL_SEND_H
#define NESTPROF_RUNTIME_SIGNALS_SIGNAL_SEND_H

#include <pthread.h>
#include <stdbool.h>

// False, with nothing sent, if the thread is not one that we sample.
bool signal_send(pthread_t handle);

// For the calling thread, after a tick, with every signal blocked: makes the owed signal pending.
void signal_send_if_owed(void);

// The calling thread has received a signal that is no tick.
void signal_send_settle(void);

#endif
