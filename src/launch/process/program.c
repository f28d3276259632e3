#include "launch/process/program.h"

#include "base/text.h"
#include "preflight/fitness.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static int executable_error(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (!S_ISREG(status.st_mode))
        return EACCES;
    return eaccess(path, X_OK) == 0 ? 0 : errno;
}

static int search_path(const char *entry, const char *name, char **path) {
    int cause = ENOENT;
    do {
        int size = (int)strcspn(entry, ":");
        char *candidate =
            size ? format_text("%.*s/%s", size, entry, name) : format_text("./%s", name);
        int found = executable_error(candidate);
        if (!found) {
            *path = candidate;
            return 0;
        }
        if (found == EACCES && access(candidate, F_OK) == 0)
            cause = EACCES;
        free(candidate);
        entry += size;
    } while (*entry++);
    return cause;
}

int program_find(const char *name, char **path) {
    const char *folders = getenv("PATH");
    return program_find_in(folders ? folders : "/bin:/usr/bin", name, path);
}

int program_find_in(const char *folders, const char *name, char **path) {
    if (!strchr(name, '/'))
        return search_path(folders, name, path);
    int cause = executable_error(name);
    if (!cause)
        *path = copy_text(name);
    return cause;
}

// NULL unless the file starts with "#!". The caller frees the result.
static char *interpreter_of(const char *path) {
    char line[SCRIPT_LINE_SIZE + 1] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    ssize_t size = read(file, line, SCRIPT_LINE_SIZE);
    close(file);
    if (size < 2 || !text_starts_with(line, "#!"))
        return NULL;
    const char *name = line + 2 + strspn(line + 2, " \t");
    size_t length = strcspn(name, " \t\n");
    return length ? copy_bytes(name, length) : NULL;
}

// The loader ignores preloaded paths only when exec really changes the privileges.
static const char *privilege_of(const char *path) {
    struct stat status;
    struct statvfs mount;
    if (stat(path, &status) != 0 || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1 ||
        (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID)))
        return NULL;
    if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
        return "is setuid";
    if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid())
        return "is setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "has file capabilities";
    return NULL;
}

static struct fitness fitness_of(const char *path, const char *library) {
    struct preflight preflight = preflight_start(library);
    return preflight_judge(&preflight, path);
}

static void name_script(const struct fitness *fitness, const char *path, struct error *error) {
    if (*fitness->interpreter)
        (void)fail_in(error, "the interpreter of %s", path);
}

bool program_is_unfit(const char *path, const char *library, struct error *error) {
    struct fitness fitness = fitness_of(path, library);
    if (!fitness.unfit || fitness.unfit == UNFIT_OTHER_MACHINE)
        return false;
    error_set(error, "%s %s, so the sampler cannot be preloaded",
              *fitness.interpreter ? fitness.interpreter : path, unfit_words(fitness.unfit));
    name_script(&fitness, path, error);
    return true;
}

static bool check_binary(const char *path, const struct fitness *fitness, struct error *error) {
    const char *privilege = privilege_of(path);
    if (privilege)
        return fail(error, "%s %s, so the sampler cannot be preloaded. Profile a plain copy of it",
                    path, privilege);
    if (fitness->unfit == UNFIT_32_BITS || fitness->unfit == UNFIT_OTHER_MACHINE)
        return fail(error, "%s is a %d-bit program for another architecture than this nestprof's",
                    path, fitness->unfit == UNFIT_32_BITS ? 32 : 64);
    if (fitness->is_static)
        return fail(error,
                    "%s is statically linked, so the sampler cannot be preloaded. Link it without "
                    "-static",
                    path);
    return true;
}

bool program_check(const char *path, const char *library, struct error *error) {
    struct fitness fitness = fitness_of(path, library);
    bool usable = check_binary(*fitness.interpreter ? fitness.interpreter : path, &fitness, error);
    if (!usable)
        name_script(&fitness, path, error);
    return usable;
}

int program_failure(const char *name, int cause, struct error *error) {
    if (cause != ENOENT) {
        error_set(error, "%s: cannot execute: %s", name, strerror(cause));
        return EXIT_NOT_EXECUTABLE;
    }
    bool searched = !strchr(name, '/');
    AUTO_FREE char *interpreter = searched ? NULL : interpreter_of(name);
    if (interpreter)
        error_set(error, "%s: its interpreter %s was not found", name, interpreter);
    else if (executable_error(name) != 0)
        error_set(error, "%s: command not found", name);
    else if (searched)
        error_set(error, "%s: command not found. Did you mean ./%s?", name, name);
    else
        error_set(error, "%s: the dynamic loader that it names was not found", name);
    return EXIT_NOT_FOUND;
}
