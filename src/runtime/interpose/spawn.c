// Stands in front of the calls whose exec happens inside libc, to keep their children in the run.
#include "runtime/environment.h"
#include "runtime/process.h"
#include "runtime/real.h"
#include "runtime/signal_mask.h"

#include <alloca.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>

static int spawn(__typeof__(&posix_spawn) real, pid_t *pid, const char *path,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const *arguments, char *const *variables) {
    if (process_is_in_run() && !environment_is_complete(variables)) {
        void *space = alloca(environment_space(variables));
        variables = environment_complete(variables, NULL, space);
    }
    bool enforced = signal_mask_enforce();
    int error = real(pid, path, actions, attributes, arguments, variables);
    if (enforced)
        signal_mask_reopen();
    return error;
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const arguments[],
                       char *const variables[]) {
    return spawn(REAL(posix_spawn), pid, path, actions, attributes, arguments, variables);
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[],
                        char *const variables[]) {
    return spawn(REAL(posix_spawnp), pid, file, actions, attributes, arguments, variables);
}

// system and popen take no environment, so an incomplete one is replaced for the call.
struct loan {
    char **original, **lent;
};

static struct loan lend_environment(void) {
    struct loan loan = {.original = environ};
    if (!process_is_in_run() || environment_is_complete(environ))
        return loan;
    // Another thread may keep a pointer into the list, so it is never unmapped. It is used again
    // by this thread's next call.
    static _Thread_local void *space;
    static _Thread_local size_t capacity;
    size_t size = environment_space(loan.original);
    if (size > capacity) {
        space = kernel_allocate(2 * size);
        capacity = space ? 2 * size : 0;
    }
    if (space)
        environ = loan.lent = environment_complete(loan.original, NULL, space);
    return loan;
}

static void take_back(struct loan loan) {
    if (loan.lent && environ == loan.lent)
        environ = loan.original;
}

EXPORT int system(const char *command) {
    struct loan loan = lend_environment();
    int status = REAL(system)(command);
    take_back(loan);
    return status;
}

EXPORT FILE *popen(const char *command, const char *mode) {
    struct loan loan = lend_environment();
    FILE *stream = REAL(popen)(command, mode);
    take_back(loan);
    return stream;
}
