// The functions that ours stand in front of: libc's, or another preloaded library's.
#ifndef NESTPROF_RUNTIME_CORE_REAL_H
#define NESTPROF_RUNTIME_CORE_REAL_H

#include <stdbool.h>

// Marks a definition that exports.map lists.
#define EXPORT __attribute__((visibility("default")))

#define REAL_FUNCTIONS(X)                                                                          \
    X(__longjmp_chk)                                                                               \
    X(__ppoll_chk)                                                                                 \
    X(__sysv_signal)                                                                               \
    X(_exit)                                                                                       \
    X(daemon)                                                                                      \
    X(dlclose)                                                                                     \
    X(dlmopen)                                                                                     \
    X(dlopen)                                                                                      \
    X(epoll_pwait)                                                                                 \
    X(execve)                                                                                      \
    X(execvpe)                                                                                     \
    X(fexecve)                                                                                     \
    X(kill)                                                                                        \
    X(killpg)                                                                                      \
    X(popen)                                                                                       \
    X(posix_spawn)                                                                                 \
    X(posix_spawnp)                                                                                \
    X(ppoll)                                                                                       \
    X(prctl)                                                                                       \
    X(pselect)                                                                                     \
    X(pthread_create)                                                                              \
    X(pthread_kill)                                                                                \
    X(pthread_sigmask)                                                                             \
    X(sigaction)                                                                                   \
    X(sigaltstack)                                                                                 \
    X(signal)                                                                                      \
    X(sigsuspend)                                                                                  \
    X(sigtimedwait)                                                                                \
    X(syscall)                                                                                     \
    X(system)                                                                                      \
    X(thrd_create)

#define REAL_ENUMERATOR(name) REAL_##name,
enum real_function {
    REAL_FUNCTIONS(REAL_ENUMERATOR) REAL_COUNT
};

// False in libnestprof.a, and behind libc, as when only a library of the program links ours. We
// could not hide signals from the program then, so we use none. Known after real_resolve_all.
extern bool real_is_interposed;

// Looks every function up, after which REAL is signal safe. Until then REAL does the looking.
void real_resolve_all(void);
bool real_is_resolved(enum real_function function);
void *real_address(enum real_function function);

#define REAL(name) ((__typeof__(&(name)))real_address(REAL_##name))

#endif
