#include "formats/open.h"

#include "base/input_file.h"
#include "base/text.h"
#include "formats/nprof/nprof.h"
#include "formats/rundir/rundir.h"
#include "model/merge.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

// The first reader that recognises a file reads it, so its errors are the ones shown.
static const struct reader {
    const char *name;
    bool (*recognise)(const uint8_t *bytes, size_t size);
    struct profile *(*read)(const uint8_t *bytes, size_t size, struct error *error);
} readers[] = {
    {"nprof", nprof_recognise, nprof_read},
};

static struct profile *refuse(const char *reason, struct error *error) {
    struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        text_add_item(&known, readers[i].name);
    error_set(error, "%s (known formats: %s, run directory)", reason, buffer_text(&known));
    buffer_free(&known);
    return NULL;
}

static struct profile *read_contents(const struct input_file *file, struct error *error) {
    if (!file->size)
        return refuse("the file is empty", error);
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i].recognise(file->bytes, file->size))
            return readers[i].read(file->bytes, file->size, error);
    return refuse("unknown format", error);
}

static bool is_standard_input(const char *path) {
    return !strcmp(path, "-");
}

static const char *shown_name(const char *path) {
    return is_standard_input(path) ? "standard input" : path;
}

static struct profile *read_path(const char *path, struct error *error) {
    struct stat status;
    if (!is_standard_input(path) && !stat(path, &status) && S_ISDIR(status.st_mode))
        return rundir_exists(path) ? rundir_read(path, error)
                                   : refuse("the directory holds no run", error);
    struct input_file file;
    if (!input_file_open(&file, path, error))
        return NULL;
    struct profile *profile = read_contents(&file, error);
    input_file_close(&file);
    return profile;
}

static struct profile *read_valid(const char *path, struct error *error) {
    struct profile *profile = read_path(path, error);
    if (profile && profile_validate(profile, error))
        return profile;
    profile_free(profile);
    error_add_context(error, "%s", shown_name(path));
    return NULL;
}

// Why the run directory stands in for the file, or NULL if it does not.
static const char *reason_for_directory(const char *path, const char *directory) {
    if (is_standard_input(path) || !rundir_exists(directory))
        return NULL;
    struct stat status;
    if (stat(path, &status))
        return errno == ENOENT ? "does not exist" : NULL;
    __int128_t written_ns = (__int128_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
    return S_ISREG(status.st_mode) && rundir_started_ns(directory) > written_ns
               ? "is from an earlier run"
               : NULL;
}

static struct profile *open_one(const char *path, struct error *error) {
    char *directory = format_text("%s.d", path);
    const char *reason = reason_for_directory(path, directory);
    struct profile *profile = read_valid(reason ? directory : path, error);
    if (profile && reason)
        profile_warn(profile, "Read the run directory %s, because %s %s.", directory, path, reason);
    free(directory);
    return profile;
}

static bool add_up(struct profile *sum, const char *const *paths, size_t count, bool as_ranks,
                   struct error *error) {
    for (size_t i = 0; i < count; i++) {
        struct profile *part = open_one(paths[i], error);
        if (!part)
            return false;
        bool ok = profile_merge(sum, part, as_ranks, error);
        profile_free(part);
        if (!ok)
            return fail_in(error, "%s", shown_name(paths[i]));
    }
    return profile_validate(sum, error) || fail_in(error, "the files added up");
}

struct profile *profiles_open(const char *const *paths, size_t count, bool as_ranks,
                              struct error *error) {
    if (count == 1 && !as_ranks)
        return open_one(paths[0], error);
    struct profile *sum = profile_new("");
    if (add_up(sum, paths, count, as_ranks, error))
        return sum;
    profile_free(sum);
    return NULL;
}
