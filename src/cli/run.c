#include "layout/run.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/launcher/child.h"
#include "cli/launcher/destination.h"
#include "cli/launcher/hardware.h"
#include "cli/launcher/job.h"
#include "cli/launcher/preload.h"
#include "cli/launcher/program.h"
#include "cli/launcher/remote.h"
#include "cli/launcher/roster.h"
#include "cli/launcher/settings.h"
#include "cli/launcher/tool_run.h"
#include "cli/packing.h"
#include "cli/report.h"
#include "formats/open.h"
#include "formats/rundir/rundir.h"
#include "model/store.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct run {
    const struct arguments *arguments;
    struct inheritance inheritance;
    struct launch_record record;
    char *program, *library;
    struct destination destination;
    struct child_outcome outcome;
    bool in_job; // as one of several ranks
    struct job_place place;
};

static bool claim(struct run *run, struct error *error) {
    const char *output = option_value(run->arguments, "output");
    if (run->in_job)
        return job_join(&run->destination, &run->place, output, run->program, &run->record, error);
    return destination_claim(&run->destination, output, run->program, &run->record, false, error);
}

static bool remove_directory(const struct run *run, struct error *error) {
    if (run->in_job)
        roster_remove(run->destination.directory, &run->place);
    return destination_remove_directory(&run->destination, error);
}

// Returns 0, or the exit status with which to give up.
static int prepare(struct run *run, struct error *error) {
    const char *name = run->arguments->operands.items[0];
    int cause = program_find(name, &run->program);
    if (cause)
        return program_failure(name, cause, error);
    run->library = preload_find(RUN_LIBRARY, error);
    if (!run->library || !program_check(run->program, run->library, error) || !claim(run, error))
        return EXIT_BAD_INPUT;
    preload_add(run->library);
    preload_add_shim(run->library, RUN_UNVERSIONED_LIBRARY);
    if (!option_given(run->arguments, "no-mpi"))
        preload_add_shim(run->library, "libnestprof-mpi.so");
    if (!option_given(run->arguments, "no-petsc"))
        preload_add_shim(run->library, "libnestprof-petsc.so");
    settings_export_run(&run->record, run->destination.directory);
    remote_export();
    return 0;
}

// Returns 0 once the program has ended, or the exit status for one that did not start.
static int execute(struct run *run, struct error *error) {
    const char *const *words = run->arguments->operands.items;
    if (run->in_job && run->place.rank != 0)
        return program_failure(run->program, child_exec(run->program, words, &run->inheritance),
                               error);
    struct hardware hardware = hardware_start();
    struct vigil vigil = vigil_begin(run->destination.directory, &run->record);
    int cause = child_run(run->program, words, &run->inheritance, &vigil, &run->outcome);
    hardware_finish(&hardware, &run->record);
    if (!cause)
        return 0;
    if (rundir_is_blank(run->destination.directory))
        remove_directory(run, error);
    return program_failure(run->program, cause, error);
}

static bool record_outcome(struct run *run, struct error *error) {
    child_outcome_record(&run->outcome, &run->record);
    return launch_record_write(&run->record, run->destination.directory, error);
}

static void explain_blank_run(const struct run *run) {
    if (WIFSIGNALED(run->outcome.status))
        say("nothing was recorded: %s was killed before it had finished loading", run->program);
    else if (WEXITSTATUS(run->outcome.status) == EXIT_NOT_FOUND)
        say("nothing was recorded: %s ended before it had finished loading, as when a library is "
            "missing",
            run->program);
    else
        say("nothing was recorded: %s did not load %s, or could not write in %s (a full disk, or a "
            "limit on file size, descriptors or memory)",
            run->program, RUN_LIBRARY, run->destination.directory);
}

static void suggest_packing(const struct destination *destination, const char *reason) {
    char *word = text_shell_path(destination->directory);
    say("%s. The data stays in %s; pack it later with: nestprof pack %s", reason,
        destination->directory, word);
    free(word);
}

static bool used_mpi(const struct profile *profile) {
    return profile->ranks.count && !isnan(profile->ranks.items[0].startup);
}

static bool ranks_are_absent(const struct run *run) {
    return run->in_job &&
           roster_count(run->destination.directory, &run->place) < (size_t)run->place.size;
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

static void pack(const struct run *run, bool ranks_ended) {
    const struct destination *destination = &run->destination;
    // Asked first, because a process that comes or ends meanwhile leaves more than was read.
    bool absent = ranks_are_absent(run);
    bool outlived = run->outcome.outlived || rundir_is_live(destination->directory);
    struct error error;
    struct packing packing = pack_run(team_of_cores(destination->directory), destination->directory,
                                      destination->file, run->outcome.status != 0, &error);
    if (!packing.profile) {
        say("%s", error.message);
        return;
    }
    // Without MPI_Init, at which ranks wait for each other, an absent rank may only be late.
    bool ranks_may_come = absent && !used_mpi(packing.profile);
    bool reports = !option_given(run->arguments, "quiet") && fetch_cells(&packing, destination);
    if (!packing.written)
        suggest_packing(destination, error.message);
    else if (!ranks_ended)
        suggest_packing(destination, "rank 0 has ended before other ranks");
    else if (outlived)
        suggest_packing(destination, "the program left processes running, which go on recording");
    else if (!ranks_may_come && !remove_directory(run, &error))
        say("the profile is written, but %s stays: %s", destination->directory, error.message);
    if (reports && profile_validate(packing.profile, &error))
        print_report(packing.profile, packing.written ? destination->file : destination->directory,
                     stderr);
    profile_free(packing.profile);
}

static const struct run *concluding;

// Allocates nothing.
static void leave_unpacked(const char *cause) {
    fprintf(stderr, "nestprof: %s. The data stays in %s, for nestprof pack\n", cause,
            concluding->destination.directory);
    _exit(child_imitate_ending(concluding->outcome.status));
}

static void leave_for_lack_of_memory(void) {
    leave_unpacked("out of memory");
}

// No failure here changes the exit status, which is the program's.
static void conclude(struct run *run) {
    concluding = run;
    memory_on_exhaustion(leave_for_lack_of_memory);
    store_on_failure(leave_unpacked);
    struct error error;
    bool writable = record_outcome(run, &error);
    bool ranks_ended =
        !run->in_job || job_await_ranks(&run->place, run->destination.directory, &run->outcome);
    if (!rundir_is_blank(run->destination.directory)) {
        pack(run, ranks_ended);
        return;
    }
    if (writable)
        explain_blank_run(run);
    else
        say("nothing was recorded: %s", error.message);
    if (!run->outcome.outlived)
        remove_directory(run, &error);
}

// A job may have queued for days, so it does not fail for want of a place for its profile. Returns
// only on failure.
static int run_unrecorded(const struct run *run, struct error *error) {
    if (!run->in_job || run->place.rank == 0)
        say("the program runs unrecorded: %s", error->message);
    int cause = child_exec(run->program, run->arguments->operands.items, &run->inheritance);
    return program_failure(run->program, cause, error);
}

// Becomes the program, as a rank of the run that encloses the job. Returns only on failure.
static int join_enclosing_run(const struct arguments *arguments) {
    const char *const *words = arguments->operands.items;
    char *program = NULL;
    int cause = remote_find_program(words[0], &program);
    if (!cause) {
        remote_import();
        execvp(program, (char *const *)words);
        cause = errno;
    }
    struct error error;
    int failure = program_failure(program ? program : words[0], cause, &error);
    say("%s", error.message);
    free(program);
    return failure;
}

static int run_command(const struct arguments *arguments) {
    if (option_given(arguments, "with"))
        return tool_run(arguments);
    if (option_given(arguments, "tool-option") || option_given(arguments, "rank-of"))
        die("--tool-option and --rank-of need --with");
    const char *output = option_value(arguments, "output");
    struct job_place place;
    if (!output && remote_run_exists() && job_find_place(environ, &place))
        return join_enclosing_run(arguments);
    struct run run = {.arguments = arguments, .inheritance = child_prepare()};
    run.in_job = job_has_peers(&run.place, output);
    settings_export(arguments);
    run.record = settings_describe(arguments);
    struct error error;
    int failure = prepare(&run, &error);
    if (!failure)
        failure = execute(&run, &error);
    else if (run.destination.unwritable)
        failure = run_unrecorded(&run, &error);
    if (failure && run.in_job)
        job_say_once(&run.place, error.message);
    else if (failure)
        say("%s", error.message);
    else
        conclude(&run);
    destination_free(&run.destination);
    launch_record_free(&run.record);
    free(run.library);
    free(run.program);
    return failure ? failure : child_imitate_ending(run.outcome.status);
}

const struct command command_run = {
    .name = "run",
    .usage = "[options] [--] COMMAND...",
    .summary = "Record a program, and report where its time went",
    .description = "The program needs no rebuild, and keeps its input, output, signals and exit "
                   "status. Its threads and child processes are recorded too. While it runs, the "
                   "data is in FILE.d, which every command can read. The report goes to standard "
                   "error.",
    .example = "nestprof run ./solver input.dat\n"
               "nestprof run -o fine.nprof --rate 1000 --label mesh=fine ./solver fine.dat\n"
               "nestprof run --with callgrind --cache-sim=yes -- ./solver input.dat\n"
               "mpirun -n 4 nestprof run ./solver input.dat",
    .groups = {&run_options},
    .least_operands = 1,
    .options_end_at_operand = true,
    .run = run_command,
};
