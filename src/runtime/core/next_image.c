#include "runtime/core/next_image.h"

#include "preflight/elf_probe.h"
#include "runtime/core/descriptors.h"
#include "runtime/core/environment.h"
#include "runtime/core/kernel.h"
#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#include <alloca.h>
#include <errno.h>
#include <fcntl.h>

#define DESCRIPTOR_FOLDER "/proc/self/fd/"

struct inquiry {
    struct target target;
    bool unfit;
};

static bool is_executable(const char *path) {
    struct stat status;
    return probe_status(path, &status) && S_ISREG(status.st_mode) &&
           syscall(SYS_faccessat, AT_FDCWD, path, X_OK) == 0;
}

static __attribute__((noinline)) void leave_note(const char *program, enum unfit cause) {
    const char *slash = strrchr(program, '/'), *name = slash ? slash + 1 : program;
    size_t length = strnlen(name, NAME_MAX - sizeof "0-" RUN_UNFIT_SUFFIX);
    size_t capacity = strlen(settings.directory) + length + sizeof "/0-" RUN_UNFIT_SUFFIX;
    struct string_builder path = string_start(alloca(capacity), capacity);
    string_add(&path, settings.directory);
    string_add(&path, "/");
    string_add_number(&path, cause);
    string_add(&path, "-");
    string_add_bytes(&path, name, length);
    string_add(&path, RUN_UNFIT_SUFFIX);
    int note = kernel_open(path.text, O_WRONLY | O_CREAT | O_EXCL);
    if (note >= 0)
        kernel_close(note);
}

static __attribute__((noinline)) void leave_note_of_link(const char *link, enum unfit cause) {
    char target[1024] = "";
    syscall(SYS_readlinkat, AT_FDCWD, link, target, sizeof target - 1);
    leave_note(*target ? target : link, cause);
}

static bool judge(const char *path, bool is_descriptor) {
    struct fitness fitness = preflight_judge(environment_preflight(), path);
    if (!fitness.unfit || !is_executable(path))
        return false;
    if (is_descriptor && !*fitness.interpreter)
        leave_note_of_link(path, fitness.unfit);
    else
        leave_note(*fitness.interpreter ? fitness.interpreter : path, fitness.unfit);
    return true;
}

// As libc searches: in this process's PATH, whatever the program will be given.
static bool judge_by_search(const char *name) {
    const char *folders = environment_find(environ, "PATH") ?: "/bin:/usr/bin";
    size_t longest = 0;
    for (const char *next = folders, *end = ""; next; next = *end ? end + 1 : NULL) {
        end = strchrnul(next, ':');
        if ((size_t)(end - next) > longest && end - next < PATH_MAX)
            longest = (size_t)(end - next);
    }
    size_t capacity = longest + strnlen(name, NAME_MAX) + sizeof "/";
    char *buffer = alloca(capacity);
    for (const char *next = folders, *end = ""; next; next = *end ? end + 1 : NULL) {
        end = strchrnul(next, ':');
        struct string_builder path = string_start(buffer, capacity);
        string_add_bytes(&path, next, (size_t)(end - next));
        string_add(&path, end > next ? "/" : "");
        string_add(&path, name);
        if (!path.overflowed && is_executable(path.text))
            return judge(path.text, false);
    }
    return false;
}

// Through /proc, since this may be a thread with a table of its own.
static bool judge_by_descriptor(int descriptor, const char *name) {
    size_t capacity = sizeof DESCRIPTOR_FOLDER "4294967295/" + strnlen(name, PATH_MAX);
    struct string_builder path = string_start(alloca(capacity), capacity);
    string_add(&path, DESCRIPTOR_FOLDER);
    string_add_number(&path, (unsigned)descriptor);
    string_add(&path, *name ? "/" : "");
    string_add(&path, name);
    return judge(path.text, !*name);
}

static void inquire(void *state) {
    struct inquiry *inquiry = state;
    struct target target = inquiry->target;
    if (target.how == BY_SEARCH && !strchr(target.path, '/'))
        inquiry->unfit = judge_by_search(target.path);
    else if (target.how == BY_DESCRIPTOR)
        inquiry->unfit = judge_by_descriptor(target.descriptor, "");
    else if (target.how == BY_DIRECTORY && target.descriptor != AT_FDCWD && *target.path != '/')
        inquiry->unfit = judge_by_descriptor(target.descriptor, target.path);
    else
        inquiry->unfit = judge(target.path, false);
}

bool next_image_is_unfit(struct target target) {
    if (!environment_preflight()->library || (target.how != BY_DESCRIPTOR && !target.path))
        return false;
    int saved_errno = errno;
    struct inquiry inquiry = {.target = target};
    if (process_is_recorded())
        descriptors_use(inquire, &inquiry);
    else
        inquire(&inquiry);
    errno = saved_errno;
    return inquiry.unfit;
}

void *reused_space_take(struct reused_space *space, size_t size) {
    if (size > space->capacity) {
        space->memory = kernel_allocate(2 * size);
        space->capacity = space->memory ? 2 * size : 0;
    }
    return space->memory;
}

static void *take_space(struct next_image *next, size_t size) {
    if (size <= sizeof next->usual_space)
        return (void *)next->usual_space;
    // What a child of vfork maps stays in its parent, whose thread waits meanwhile.
    static _Thread_local struct reused_space left_to_parent;
    if (!process_is_recorded())
        return reused_space_take(&left_to_parent, size);
    next->mapped_size = size;
    return next->mapping = kernel_allocate(size);
}

void next_image_prepare(struct next_image *next, bool unfit, char *const *variables, char *extra) {
    next->variables = variables;
    next->mapping = NULL;
    if (!unfit && !extra && environment_is_complete(variables))
        return;
    void *space = take_space(next, environment_space(variables, unfit));
    if (space)
        next->variables = unfit ? environment_without_ours(variables, space)
                                : environment_complete(variables, extra, space);
}

void next_image_release(const struct next_image *next) {
    if (next->mapping)
        kernel_unmap(next->mapping, next->mapped_size);
}
