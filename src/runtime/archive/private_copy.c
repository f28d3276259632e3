// What the archive's copy of the runtime has in place of real.c and interpose/.
#include "runtime/archive/api.h"
#include "runtime/core/real.h"
#include "runtime/life/process.h"

#include <pthread.h>
#include <signal.h>

#define OWN_FUNCTION(result, name, parameters, arguments) name,
struct api nestprof_private_api = {API_FUNCTIONS(OWN_FUNCTION)(&nestprof_may_record),
                                   process_start};

bool real_is_interposed = false;

// The linker finds these, so a fully static program has them too.
static void *const addresses[REAL_COUNT] = {
    [REAL_pthread_create] = pthread_create,
    [REAL_pthread_sigmask] = pthread_sigmask,
    [REAL_sigaction] = sigaction,
    [REAL_sigaltstack] = sigaltstack,
};

void real_resolve_all(void) {}

void *real_address(enum real_function function) {
    return addresses[function];
}
