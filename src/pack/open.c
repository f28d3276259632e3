#include "pack/open.h"

#include "analysis/diagnose/diagnoses.h"
#include "base/inputs.h"
#include "base/progress.h"
#include "formats/reader.h"
#include "model/merge.h"
#include "pack/read.h"
#include "rundir/rundir.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
                   ? rundir_read(path, team_alone(), error)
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
    progress_end();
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
    return S_ISREG(status.st_mode) && rundir_started_after(directory, status.st_mtim) &&
                   !rundir_is_blank(directory)
               ? "is from an earlier run"
               : NULL;
}

static struct profile *open_file_or_directory(const char *path, const struct read_options *options,
                                              struct error *error) {
    AUTO_FREE char *directory = format_text("%s.d", path);
    const char *reason = reason_for_directory(path, directory);
    struct stat earlier;
    if (reason && !stat(path, &earlier))
        inputs_add(&earlier); // unread, but named as one
    struct profile *profile = reason ? read_valid(directory, options, error) : NULL;
    // A run that ends meanwhile writes the file, and then deletes what we were reading.
    if (!reason || !reason_for_directory(path, directory)) {
        profile_free(profile);
        profile = read_valid(path, options, error);
    } else if (profile) {
        profile_warn(profile, "Read the run directory %s, because %s %s.", directory, path, reason);
    }
    return profile;
}

// FILE for a path FILE.d, or NULL. The caller frees it.
static char *file_of_directory(const char *path) {
    size_t size = strlen(path);
    while (size && path[size - 1] == '/')
        size--;
    return size > 2 && !strncmp(path + size - 2, ".d", 2) ? copy_bytes(path, size - 2) : NULL;
}

static struct timespec time_written(const char *path) {
    struct stat status;
    return path && !stat(path, &status) ? status.st_mtim : (struct timespec){0};
}

static struct profile *open_one(const char *path, const struct read_options *options,
                                struct error *error) {
    AUTO_FREE char *file = file_of_directory(path);
    struct timespec before = time_written(file);
    struct profile *profile = open_file_or_directory(path, options, error);
    struct timespec after = time_written(file);
    bool packed_meanwhile = after.tv_sec != before.tv_sec || after.tv_nsec != before.tv_nsec;
    if (after.tv_sec && (packed_meanwhile || access(path, F_OK))) {
        profile_free(profile);
        profile = read_valid(file, options, error);
        if (profile)
            profile_warn(profile, "Read %s, into which the run directory has been packed.", file);
    }
    return profile;
}

bool run_is_going(const char *path) {
    AUTO_FREE char *beside = format_text("%s.d", path);
    const char *directory = rundir_exists(path) ? path : beside;
    return rundir_is_live(directory) || rundir_count_ranks(directory).running;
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

static struct profile *open_all(const char *const *paths, size_t count,
                                const struct read_options *options, struct error *error) {
    struct profile *sum = profile_new("");
    if (add_up(sum, paths, count, options, error))
        return sum;
    profile_free(sum);
    return NULL;
}

struct profile *profiles_open(const char *const *paths, size_t count,
                              const struct read_options *options, struct error *error) {
    struct profile *profile = count == 1 && !options->as_ranks
                                  ? open_one(paths[0], options, error)
                                  : open_all(paths, count, options, error);
    if (profile)
        diagnose_notes(profile);
    return profile;
}
