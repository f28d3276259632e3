/* A library as it would be built before glibc 2.34. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>

#ifdef __aarch64__
__asm__(".symver pthread_kill, pthread_kill@GLIBC_2.17");
#else
__asm__(".symver pthread_kill, pthread_kill@GLIBC_2.2.5");
#endif

int old_probe(pthread_t thread) {
    return pthread_kill(thread, 0) == ESRCH ? ESRCH : 0;
}
