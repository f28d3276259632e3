#include "pack/job_team.h"

#include "base/installation.h"
#include "base/notice.h"
#include "base/process_file.h"
#include "base/progress.h"
#include "base/text.h"
#include "base/vector.h"
#include "layout/job_environment.h"
#include "pack/mpi_team/mpi_team.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/stat.h>

#define OTHER_MPI "this nestprof was built with another MPI than the launcher's"

enum {
    LATECOMER_SECONDS = 2 // a process that comes later still only repeats the work
};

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

// A launcher's daemon may be a rank too, but of another job: the Slurm step that started it.
static bool parent_is_the_rank(const struct job_place *own) {
    uint64_t parent = (uint64_t)getppid();
    AUTO(buffer_free)
    struct buffer program = process_file(parent, "comm"),
                  environment = process_file(parent, "environ");
    VECTOR(char *) variables = {0};
    for (size_t at = 0; at < environment.size; at += strlen(environment.data + at) + 1)
        VECTOR_PUSH(variables, environment.data + at);
    VECTOR_PUSH(variables, NULL);
    struct job_place place;
    bool is_rank = !is_wrapper(buffer_text(&program)) && job_find_place(variables.items, &place) &&
                   place.rank == own->rank && place.key == own->key;
    VECTOR_FREE(variables);
    return is_rank;
}

// As opposed to the step from which srun was called.
static bool names_this_step(const char *variable, const char *prefix) {
    AUTO_FREE char *name =
        format_text("%s%s.%s", prefix, getenv("SLURM_JOB_ID") ?: "", getenv("SLURM_STEP_ID") ?: "");
    return !strcmp(getenv(variable) ?: "", name);
}

// MPI_Init ends a process that finds no server to connect it with the others. Open MPI speaks only
// PMIx, and does without a server only outside Slurm.
static bool check_server(const struct job_place *place, bool is_open_mpi, struct error *error) {
    if (!place->by_slurm) {
        bool has_pmix = getenv("PMIX_NAMESPACE") && !job_pmix_is_slurms(environ);
        return has_pmix || !is_open_mpi || !getenv("SLURM_JOB_ID") || fail(error, OTHER_MPI);
    }
    if (names_this_step("PMIX_NAMESPACE", JOB_SLURM_NAMESPACE))
        return true;
    if (is_open_mpi)
        return fail(error, "Open MPI needs srun --mpi=pmix");
    return names_this_step("PMI_JOBID", "") ||
           text_starts_with(getenv("SLURM_MPI_TYPE") ?: "", "cray") ||
           fail(error, "MPI needs srun --mpi=pmi2 or --mpi=pmix");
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
    if (module && !check_server(place, dlsym(module, "ompi_mpi_comm_world"), error))
        return NULL;
    mpi_team_joiner *join = module ? (mpi_team_joiner *)dlsym(module, MPI_TEAM_JOIN) : NULL;
    struct team *team = join ? join() : NULL;
    if (!team) {
        error_set(error, "MPI cannot be used (%s)", dlerror() ?: "it did not start");
    } else if (team->size == 1 && (place->size > 1 || place->rank > 0)) {
        error_set(error, OTHER_MPI);
        team_leave(team);
        team = NULL;
    }
    return team;
}

// Without MPI nothing tells whether the processes were given one task or each its own. So the first
// to mark a task in its run directory does it. Where that cannot be done, rank 0 is the first.
static bool comes_first(const struct job_place *place, const char *directory, const char *output,
                        char **mark) {
    if (!place->key)
        return place->rank == 0;
    char *path = format_text("%s/.packing-%016" PRIx64, directory, job_hash(place->key, output));
    if (mkdir(path, S_IRWXU) == 0) {
        *mark = path;
        return true;
    }
    bool taken = errno == EEXIST;
    free(path);
    return !taken && place->rank == 0;
}

struct job_part join_job_team(const char *directory, const char *output) {
    struct job_place place;
    struct error error;
    struct job_part part = {.role = ROLE_ALONE};
    if (!job_find_place(environ, &place) || place.size == 1 || parent_is_the_rank(&place))
        return part;
    if (place.rank != 0)
        progress_listen(NULL);
    if ((part.team = start_mpi(&place, &error)))
        part.role = ROLE_MEMBER;
    else if (comes_first(&place, directory, output, &part.mark))
        notice("%s, so the job's first process does all the work", error.message);
    else
        part.role = ROLE_IDLE;
    return part;
}

void job_part_end(struct job_part *part) {
    if (!part->mark)
        return;
    sleep(LATECOMER_SECONDS);
    rmdir(part->mark);
    free(part->mark);
    part->mark = NULL;
}
