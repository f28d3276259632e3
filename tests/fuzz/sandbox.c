// Inputs name binaries and source files, and some need perf. The linker sends those calls here.
#include "base/text.h"
#include "fuzz.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int real_open(const char *path, int flags, ...) __asm__("__real_open");
int real_stat(const char *path, struct stat *status) __asm__("__real_stat");
int guarded_open(const char *path, int flags, ...) __asm__("__wrap_open");
int guarded_stat(const char *path, struct stat *status) __asm__("__wrap_stat");
int refuse_spawn(void) __asm__("__wrap_posix_spawnp");

static char *folder;
static bool closed;

static bool is_hidden(const char *path) {
    bool hidden =
        closed && (!text_starts_with(path, folder) || strstr(path + strlen(folder), ".."));
    if (hidden)
        errno = ENOENT;
    return hidden;
}

int guarded_open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return is_hidden(path) ? -1 : real_open(path, flags, mode);
}

int guarded_stat(const char *path, struct stat *status) {
    return is_hidden(path) ? -1 : real_stat(path, status);
}

int refuse_spawn(void) {
    return ENOENT;
}

static void remove_folder(void) {
    rmdir(folder);
}

void sandbox_close(void) {
    if (!folder) {
        char *name = format_text("%s/nestprof-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
        if (!mkdtemp(name))
            abort();
        folder = format_text("%s/", name);
        free(name);
        atexit(remove_folder);
    }
    closed = true;
}

void sandbox_open(void) {
    DIR *listing = opendir(folder);
    if (!listing)
        abort();
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_type != DT_DIR)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    closed = false;
}

const char *sandbox_folder(void) {
    return folder;
}

char *sandbox_write(const char *name, struct bytes contents) {
    char *path = format_text("%s%s", folder, name);
    FILE *file = fopen(path, "we");
    if (!file || fwrite(contents.data, 1, contents.size, file) != contents.size || fclose(file))
        abort();
    return path;
}
