#include "runtime/life/own_run.h"

#include "layout/job_environment.h"
#include "layout/run.h"
#include "planted/rule.h"
#include "runtime/core/environment.h"
#include "runtime/core/kernel.h"
#include "runtime/core/settings.h"
#include "runtime/core/string_builder.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    ID_SIZE = 64
};

// Sets errno.
static bool planted_is_absent(const char *path) {
    char reached[PATH_MAX];
    int cause = planted_follow(path, reached);
    errno = cause ? cause : EACCES;
    return !cause && !is_planted(reached);
}

static bool make_directory(const char *output, char absolute[PATH_MAX]) {
    char buffer[PATH_MAX];
    struct string_builder path = string_start(buffer, sizeof buffer);
    string_add(&path, output);
    string_add(&path, ".d");
    errno = ENAMETOOLONG;
    // Asked twice, since it can be planted until mkdir has claimed the name.
    return !path.overflowed && planted_is_absent(path.text) &&
           (mkdir(path.text, ACCESSPERMS) == 0 ||
            (errno == EEXIST && planted_is_absent(path.text))) &&
           realpath(path.text, absolute) && access(absolute, W_OK | X_OK) == 0;
}

static void make_id(char buffer[ID_SIZE]) {
    struct job_place place;
    if (job_find_place(environ, &place) && place.key) {
        job_run_id(place.key, buffer);
        return;
    }
    struct string_builder id = string_start(buffer, ID_SIZE);
    string_add_number(&id, kernel_clock(CLOCK_REALTIME));
    string_add(&id, "-");
    string_add_number(&id, (uint64_t)getpid());
}

void own_run_start(void) {
    const char *output = environment_find(environ, RUN_ENV_OUTPUT);
    if (!output || !*output || environment_find(environ, RUN_ENV_DIRECTORY) ||
        settings_are_untrusted())
        return;
    char directory[PATH_MAX], id[ID_SIZE];
    if (!make_directory(output, directory)) {
        dprintf(STDERR_FILENO, "nestprof: cannot write %s.d: %m. Nothing is recorded\n", output);
        return;
    }
    make_id(id);
    setenv(RUN_ENV_DIRECTORY, directory, 1);
    setenv(RUN_ENV_ID, id, 1);
}
