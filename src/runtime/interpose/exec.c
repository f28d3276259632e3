// Stands in front of the exec family: ends this image's record, and keeps the next one in the run.
// A child of vfork comes here too, so nothing here uses the heap.
#include "layout/run.h"
#include "runtime/core/next_image.h"
#include "runtime/core/real.h"
#include "runtime/core/string_builder.h"
#include "runtime/life/process.h"
#include "runtime/signals/signal_action.h"
#include "runtime/signals/signal_mask.h"
#include "runtime/sources/cpu/sampler.h"

#include <alloca.h>
#include <errno.h>
#include <stdarg.h>

static int exec_really(struct target target, char *const *arguments, char *const *variables) {
    switch (target.how) {
    case BY_PATH:
        return REAL(execve)(target.path, arguments, variables);
    case BY_SEARCH:
        return REAL(execvpe)(target.path, arguments, variables);
    case BY_DESCRIPTOR:
        return REAL(fexecve)(target.descriptor, arguments, variables);
    default: // libc has had this one only since 2.34
        return (int)syscall(SYS_execveat, target.descriptor, target.path, arguments, variables,
                            target.flags);
    }
}

// Returns the variable that tells the next image how much CPU time is on record already.
static char *finish_image(char *buffer, size_t capacity) {
    sampler_suspend_thread();
    struct string_builder variable = string_start(buffer, capacity);
    string_add(&variable, RUN_ENV_CPU_SPENT "=");
    string_add_number(&variable, (uint64_t)kernel_pid());
    string_add(&variable, ":");
    string_add_number(&variable, process_finish(ARENA_EXECED, ARENA_UNSET));
    return variable.text;
}

static int exec(struct target target, char *const *arguments, char *const *variables) {
    if (!this_process.in_run)
        return exec_really(target, arguments, variables);
    bool unfit = next_image_is_unfit(target), recorded = process_is_recorded();
    char buffer[sizeof RUN_ENV_CPU_SPENT + 48];
    char *cpu_spent = recorded ? finish_image(buffer, sizeof buffer) : NULL;
    struct next_image next;
    next_image_prepare(&next, unfit, variables, cpu_spent);
    bool enforced = signal_mask_enforce();
    signal_action_before_exec();

    exec_really(target, arguments, next.variables);

    int saved_errno = errno;
    next_image_release(&next);
    signal_action_after_failed_exec();
    process_carry_on();
    if (recorded)
        sampler_continue_thread();
    if (enforced)
        signal_mask_reopen();
    errno = saved_errno;
    return -1;
}

EXPORT int execve(const char *path, char *const arguments[], char *const variables[]) {
    return exec((struct target){.how = BY_PATH, .path = path}, arguments, variables);
}

EXPORT int execv(const char *path, char *const arguments[]) {
    return exec((struct target){.how = BY_PATH, .path = path}, arguments, environ);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const variables[]) {
    return exec((struct target){.how = BY_SEARCH, .path = file}, arguments, variables);
}

EXPORT int execvp(const char *file, char *const arguments[]) {
    return exec((struct target){.how = BY_SEARCH, .path = file}, arguments, environ);
}

EXPORT int fexecve(int descriptor, char *const arguments[], char *const variables[]) {
    return exec((struct target){.how = BY_DESCRIPTOR, .descriptor = descriptor}, arguments,
                variables);
}

EXPORT int execveat(int directory, const char *path, char *const arguments[],
                    char *const variables[], int flags) {
    struct target target = {
        .how = BY_DIRECTORY, .path = path, .descriptor = directory, .flags = flags};
    return exec(target, arguments, variables);
}

static int exec_list(struct target target, const char *first, va_list rest,
                     bool ends_with_variables) {
    size_t count = 0;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **arguments = alloca((count + 1) * sizeof *arguments);
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(target, arguments, ends_with_variables ? va_arg(rest, char **) : environ);
}

EXPORT int execl(const char *path, const char *first, ...) {
    va_list rest;
    va_start(rest, first);
    int result = exec_list((struct target){.how = BY_PATH, .path = path}, first, rest, false);
    va_end(rest);
    return result;
}

EXPORT int execle(const char *path, const char *first, ...) {
    va_list rest;
    va_start(rest, first);
    int result = exec_list((struct target){.how = BY_PATH, .path = path}, first, rest, true);
    va_end(rest);
    return result;
}

EXPORT int execlp(const char *file, const char *first, ...) {
    va_list rest;
    va_start(rest, first);
    int result = exec_list((struct target){.how = BY_SEARCH, .path = file}, first, rest, false);
    va_end(rest);
    return result;
}
