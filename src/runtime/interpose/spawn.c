// Stands in front of the calls whose exec happens inside libc, to keep their children in the run.
#include "runtime/core/environment.h"
#include "runtime/core/next_image.h"
#include "runtime/core/process.h"
#include "runtime/core/real.h"
#include "runtime/signals/signal_mask.h"

#include <paths.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>

static int spawn(__typeof__(&posix_spawn) real, pid_t *pid, struct target target,
                 const posix_spawn_file_actions_t *actions, const posix_spawnattr_t *attributes,
                 char *const *arguments, char *const *variables) {
    struct next_image next = {.variables = variables};
    if (this_process.in_run)
        next_image_prepare(&next, next_image_is_unfit(target), variables, NULL);
    bool enforced = signal_mask_enforce();
    int error = real(pid, target.path, actions, attributes, arguments, next.variables);
    next_image_release(&next);
    if (enforced)
        signal_mask_reopen();
    return error;
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const arguments[],
                       char *const variables[]) {
    struct target target = {.how = BY_PATH, .path = path};
    return spawn(REAL(posix_spawn), pid, target, actions, attributes, arguments, variables);
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const arguments[],
                        char *const variables[]) {
    struct target target = {.how = BY_SEARCH, .path = file};
    return spawn(REAL(posix_spawnp), pid, target, actions, attributes, arguments, variables);
}

// system and popen take no environment, so one that does not suit the shell is replaced for the
// call.
struct loan {
    char **original, **lent;
};

static struct loan lend_environment(void) {
    struct loan loan = {.original = environ};
    if (!this_process.in_run)
        return loan;
    bool unfit = next_image_is_unfit((struct target){.how = BY_PATH, .path = _PATH_BSHELL});
    if (!unfit && environment_is_complete(environ))
        return loan;
    // Another thread may keep a pointer into the list, so it is never unmapped. It is used again
    // by this thread's next call.
    static _Thread_local struct reused_space reused;
    void *space = reused_space_take(&reused, environment_space(loan.original, unfit));
    if (space)
        environ = loan.lent = unfit ? environment_without_ours(loan.original, space)
                                    : environment_complete(loan.original, NULL, space);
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
