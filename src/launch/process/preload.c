#include "launch/process/preload.h"

#include "base/hash.h"
#include "base/installation.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// LD_PRELOAD has no quoting: it splits at spaces and colons, and expands names after a dollar.
static bool loader_accepts(const char *path) {
    return !strpbrk(path, " :$");
}

static bool make_private_directory(const char *path) {
    struct stat status;
    mkdir(path, S_IRWXU);
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           !(status.st_mode & (S_IWGRP | S_IWOTH));
}

static bool make_link(const char *target, const char *link) {
    if (symlink(target, link) != 0 && errno != EEXIST)
        return false;
    AUTO_FREE char *resolved = realpath(link, NULL);
    return resolved && !strcmp(resolved, target);
}

// A link to `directory` under `parent`, or NULL. It stays, for children that outlive the launcher.
static char *alias_under(const char *parent, const char *directory) {
    if (!parent || parent[0] != '/' || !loader_accepts(parent))
        return NULL;
    AUTO_FREE char *home = format_text("%s/nestprof-%u", parent, geteuid());
    char *link = format_text("%s/%016" PRIx64, home, hash_bytes(directory, strlen(directory)));
    bool made = make_private_directory(home) && make_link(directory, link);
    if (made)
        return link;
    free(link);
    return NULL;
}

static char *loadable_name(const char *directory, struct error *error) {
    if (loader_accepts(directory))
        return copy_text(directory);
    const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        char *alias = alias_under(parents[i], directory);
        if (alias)
            return alias;
    }
    error_set(error,
              "LD_PRELOAD cannot hold the path '%s', and no link to it can be made. Set TMPDIR to "
              "a writable directory without spaces or colons",
              directory);
    return NULL;
}

static char *library_directory(const char *name, struct error *error) {
    char *library = library_place(name), *directory = NULL;
    if (!library)
        error_set(error, "cannot find my own executable: /proc/self/exe: %s", strerror(errno));
    else if (access(library, R_OK) != 0 || !(directory = realpath(dirname(library), NULL)))
        error_set(error, "cannot read %s: %s. Keep nestprof's bin and lib directories together",
                  library, strerror(errno));
    free(library);
    return directory;
}

char *preload_find(const char *name, struct error *error) {
    AUTO_FREE char *directory = library_directory(name, error);
    AUTO_FREE char *loadable = directory ? loadable_name(directory, error) : NULL;
    return loadable ? format_text("%s/%s", loadable, name) : NULL;
}

static void append_to_variable(const char *name, const char *item) {
    const char *old = getenv(name);
    AUTO_FREE char *value = old && *old ? format_text("%s:%s", old, item) : copy_text(item);
    setenv(name, value, 1);
}

// The items of LD_PRELOAD that are, or are not, libraries of nestprof.
static char *select_preloads(bool ours) {
    const char *variable = getenv("LD_PRELOAD");
    char *items = copy_text(variable ? variable : ""), *rest = items;
    AUTO(buffer_free) struct buffer list = {0};
    for (const char *item; (item = strsep(&rest, ": "));)
        if (*item && text_starts_with(text_base_name(item), "libnestprof") == ours)
            buffer_printf(&list, "%s%s", list.size ? ":" : "", item);
    char *selected = copy_text(buffer_text(&list));
    free(items);
    return selected;
}

char *preload_ours(void) {
    return select_preloads(true);
}

void preload_remove(void) {
    AUTO_FREE char *theirs = select_preloads(false);
    if (*theirs)
        setenv("LD_PRELOAD", theirs, 1);
    else
        unsetenv("LD_PRELOAD");
}

void preload_add(const char *libraries) {
    preload_remove();
    append_to_variable("LD_PRELOAD", libraries);
    // ASan refuses to start after a preloaded library, although ours passes every allocation on.
    append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}

void preload_add_shim(const char *runtime, const char *name) {
    AUTO_FREE char *shim =
        format_text("%.*s%s", (int)(text_base_name(runtime) - runtime), runtime, name);
    if (access(shim, R_OK) == 0)
        append_to_variable("LD_PRELOAD", shim);
}
