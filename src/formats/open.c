#include "formats/open.h"

#include "formats/reader.h"
#include "formats/rundir/rundir.h"
#include "model/merge.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_standard_input(const char *path) {
    return !strcmp(path, "-");
}

static const char *shown_name(const char *path) {
    return is_standard_input(path) ? "standard input" : path;
}

static struct profile *read_path(const char *path, const struct read_options *options,
                                 struct error *error) {
    struct stat status;
    if (!is_standard_input(path) && !stat(path, &status) && S_ISDIR(status.st_mode))
        return rundir_exists(path) || fail(error, "the directory holds no run")
                   ? rundir_read(path, error)
                   : NULL;
    struct input *input = input_open(path, options, error);
    if (!input)
        return NULL;
    struct profile *profile = read_any_format(input, error);
    input_close(input);
    return profile;
}

static struct profile *read_valid(const char *path, const struct read_options *options,
                                  struct error *error) {
    struct profile *profile = read_path(path, options, error);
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

static struct profile *open_one(const char *path, const struct read_options *options,
                                struct error *error) {
    char *directory = format_text("%s.d", path);
    const char *reason = reason_for_directory(path, directory);
    struct profile *profile = read_valid(reason ? directory : path, options, error);
    if (profile && reason)
        profile_warn(profile, "Read the run directory %s, because %s %s.", directory, path, reason);
    free(directory);
    return profile;
}

static bool add_up(struct profile *sum, const char *const *paths, size_t count,
                   const struct read_options *options, struct error *error) {
    for (size_t i = 0; i < count; i++) {
        struct profile *part = open_one(paths[i], options, error);
        if (!part)
            return false;
        bool ok = profile_merge(sum, part, options->as_ranks, error);
        profile_free(part);
        if (!ok)
            return fail_in(error, "%s", shown_name(paths[i]));
    }
    return profile_validate(sum, error) || fail_in(error, "the files added up");
}

struct profile *profiles_open(const char *const *paths, size_t count,
                              const struct read_options *options, struct error *error) {
    if (count == 1 && !options->as_ranks)
        return open_one(paths[0], options, error);
    struct profile *sum = profile_new("");
    if (add_up(sum, paths, count, options, error))
        return sum;
    profile_free(sum);
    return NULL;
}
