#include "cli/job_team.h"

#include "base/input_file.h"
#include "base/progress.h"
#include "base/vector.h"
#include "cli/launcher/preload.h"
#include "cli/messages.h"
#include "cli/mpi_team/mpi_team.h"
#include "layout/job_environment.h"

#include <dlfcn.h>

// A script or program that is a rank may start us on that rank alone, or after using MPI itself.
// Either way MPI_Init would never return. These only pass a rank on.
static bool is_wrapper(const char *program) {
    static const char *const wrappers[] = {"nestprof\n", "time\n", "timeout\n", "strace\n",
                                           "perf\n"};
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (!strcmp(program, wrappers[i]))
            return true;
    return false;
}

// Empty when it cannot be read. The caller frees it.
static struct buffer read_of_parent(const char *name) {
    struct buffer contents = {0};
    struct input_file file;
    struct error ignored;
    char *path = format_text("/proc/%d/%s", (int)getppid(), name);
    if (input_file_open(&file, path, &ignored)) {
        buffer_add(&contents, file.bytes, file.size);
        input_file_close(&file);
    }
    free(path);
    return contents;
}

static bool parent_is_the_rank(void) {
    struct buffer program = read_of_parent("comm"), environment = read_of_parent("environ");
    VECTOR(char *) variables = {0};
    for (size_t at = 0; at < environment.size; at += strlen(environment.data + at) + 1)
        VECTOR_PUSH(variables, environment.data + at);
    VECTOR_PUSH(variables, NULL);
    struct job_place place;
    bool is_rank = !is_wrapper(buffer_text(&program)) && job_find_place(variables.items, &place) &&
                   place.size != 1;
    VECTOR_FREE(variables);
    buffer_free(&environment);
    buffer_free(&program);
    return is_rank;
}

static struct team *start_mpi(const struct job_place *place, struct error *error) {
    char *path = installed_library(MPI_TEAM_MODULE);
    if (!path) {
        error_set(error, "this nestprof was built without MPI");
        return NULL;
    }
    // Open MPI's own plug-ins look for its symbols among the global ones.
    void *module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    free(path);
    mpi_team_joiner *join = module ? (mpi_team_joiner *)dlsym(module, MPI_TEAM_JOIN) : NULL;
    struct team *team = join ? join() : NULL;
    if (!team) {
        error_set(error, "MPI cannot be used (%s)", dlerror() ?: "it did not start");
    } else if (team->size == 1 && (place->size > 1 || place->rank > 0)) {
        error_set(error, "this nestprof was built with another MPI than the launcher's");
        team_leave(team);
        team = NULL;
    }
    return team;
}

enum job_role join_job_team(struct team **team) {
    struct job_place place;
    struct error error;
    if (!job_find_place(environ, &place) || place.size == 1 || parent_is_the_rank())
        return ROLE_ALONE;
    if (place.rank != 0)
        progress_listen(NULL);
    if ((*team = start_mpi(&place, &error)))
        return ROLE_MEMBER;
    if (place.rank != 0)
        return ROLE_IDLE;
    say("%s, so the job's first process does all the work", error.message);
    return ROLE_ALONE;
}
