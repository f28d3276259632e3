// What follows a run with our own sampler.
#include "base/notice.h"
#include "base/text.h"
#include "launch/job/attendance.h"
#include "launch/process/program.h"
#include "launch/run.h"
#include "layout/run.h"
#include "pack/open.h"
#include "pack/packing.h"
#include "rundir/facts/delay.h"
#include "rundir/facts/unfit_notes.h"
#include "rundir/rundir.h"

#include <math.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void explain_blank_run(const struct launched_run *run) {
    if (WIFSIGNALED(run->outcome.status))
        notice("nothing was recorded: %s was killed before it had finished loading", run->program);
    else if (WEXITSTATUS(run->outcome.status) == EXIT_NOT_FOUND)
        notice(
            "nothing was recorded: %s ended before it had finished loading, as when a library is "
            "missing",
            run->program);
    else
        notice(
            "nothing was recorded: %s did not load %s, or could not write in %s (a full disk, or a "
            "limit on file size, descriptors or memory)",
            run->program, RUN_LIBRARY, run->destination.directory);
}

static void suggest_packing(const struct destination *destination, const char *reason) {
    AUTO_FREE char *word = text_shell_path(destination->directory);
    notice("%s. The data stays in %s; pack it later with: nestprof pack %s", reason,
           destination->directory, word);
}

static bool used_mpi(const struct profile *profile) {
    return profile->ranks.count && !isnan(profile->ranks.items[0].startup);
}

static bool ranks_are_absent(const struct launched_run *run) {
    return run->in_job &&
           attendance_count(run->destination.directory, &run->place) < (size_t)run->place.size;
}

// Returns whether the profile has the cells of every rank.
static bool fetch_cells(struct packing *packing, const struct destination *destination) {
    if (!packing->lacks_cells)
        return true;
    struct stat status;
    struct error ignored;
    bool is_file =
        packing->written && !lstat(destination->file, &status) && S_ISREG(status.st_mode);
    const char *path = is_file ? destination->file : destination->directory;
    profile_free(packing->profile);
    packing->profile = profiles_open(&path, 1, &(struct read_options){.skim = true}, &ignored);
    return packing->profile;
}

// Without the report, nothing else would tell that the profile lacks whole programs, or all.
static void mention_what_is_missing(const struct profile *profile) {
    for (size_t i = 0; i < profile->warnings.count; i++) {
        const char *warning = profile->warnings.items[i];
        if (text_starts_with(warning, UNFIT_WARNING_START) ||
            text_starts_with(warning, DELAY_WARNING_START))
            notice("%s", warning);
    }
}

static void pack(const struct launched_run *run, bool ranks_ended) {
    const struct destination *destination = &run->destination;
    // Asked first, because a process that comes or ends meanwhile leaves more than was read.
    bool absent = ranks_are_absent(run);
    bool outlived = run->outcome.outlived || rundir_is_live(destination->directory);
    struct error error;
    struct packing packing = pack_run(team_of_cores(destination->directory), destination->directory,
                                      destination->file, run->outcome.status != 0, &error);
    if (!packing.profile) {
        notice("%s", error.message);
        return;
    }
    // Without MPI_Init, at which ranks wait for each other, an absent rank may only be late.
    bool ranks_may_come = absent && !used_mpi(packing.profile);
    if (!run->settings->report)
        mention_what_is_missing(packing.profile);
    bool reports = run->settings->report && fetch_cells(&packing, destination);
    if (!packing.written)
        suggest_packing(destination, error.message);
    else if (!ranks_ended)
        suggest_packing(destination, "rank 0 has ended before other ranks");
    else if (outlived)
        suggest_packing(destination, "the program left processes running, which go on recording");
    else if (!ranks_may_come && !run_remove_directory(run, &error))
        notice("the profile is written, but %s stays: %s", destination->directory, error.message);
    if (reports && profile_validate(packing.profile, &error))
        run->settings->report(packing.profile,
                              packing.written ? destination->file : destination->directory);
    profile_free(packing.profile);
}

void run_conclude_sampled(struct launched_run *run) {
    struct error error;
    child_outcome_record(&run->outcome, &run->record);
    bool writable = launch_record_write(&run->record, run->destination.directory, &error);
    bool ranks_ended =
        !run->in_job || job_await_ranks(&run->place, run->destination.directory, &run->outcome);
    if (!rundir_is_blank(run->destination.directory)) {
        pack(run, ranks_ended);
        return;
    }
    if (writable)
        explain_blank_run(run);
    else
        notice("nothing was recorded: %s", error.message);
    if (!run->outcome.outlived)
        run_remove_directory(run, &error);
}
