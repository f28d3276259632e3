#include "layout/run.h"
#include "base/installation.h"
#include "cli/options/command.h"
#include "launch/conclusion.h"
#include "launch/job/job.h"
#include "launch/job/remote.h"
#include "launch/process/hardware.h"
#include "launch/process/preload.h"
#include "launch/process/program.h"
#include "launch/settings.h"
#include "launch/tools/tool_run.h"
#include "rundir/rundir.h"

#include <errno.h>
#include <unistd.h>

static bool claim(struct run *run, struct error *error) {
    const char *output = option_value(run->arguments, "output");
    if (run->in_job)
        return job_join(&run->destination, &run->place, output, run->program, &run->record, error);
    return destination_claim(&run->destination, output, run->program, &run->record, false, error);
}

// Returns 0, or the exit status with which to give up.
static int prepare(struct run *run, struct error *error) {
    const char *name = run->arguments->operands.items[0];
    int cause = program_find(name, &run->program);
    if (cause)
        return program_failure(name, cause, error);
    run->library = preload_find(RUN_LIBRARY, error);
    run->unfit = run->library && program_is_unfit(run->program, run->library, error);
    if (!run->library || run->unfit || !program_check(run->program, run->library, error) ||
        !claim(run, error))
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
    struct life_watch watch = life_watch_begin(run->destination.directory, &run->record);
    int cause =
        child_run(run->program, words, &run->inheritance, &run->destination, &watch, &run->outcome);
    hardware_finish(&hardware, &run->record);
    if (!cause)
        return 0;
    if (rundir_is_blank(run->destination.directory))
        run_remove_directory(run, error);
    return program_failure(run->program, cause, error);
}

// A job may have queued for days, so it does not fail for want of a profile. Returns only on
// failure.
static int run_unrecorded(const struct run *run, struct error *error) {
    if (!run->in_job || run->place.rank == 0)
        say("the program runs unrecorded: %s", error->message);
    int cause = child_exec(run->program, run->arguments->operands.items, &run->inheritance);
    return program_failure(run->program, cause, error);
}

static void spare_if_unfit(const char *program) {
    struct error ignored;
    char *library = installed_library(RUN_LIBRARY);
    if (library && program_is_unfit(program, library, &ignored))
        preload_remove();
    free(library);
}

// Becomes the program, as a rank of the run that encloses the job. Returns only on failure.
static int join_enclosing_run(const struct arguments *arguments) {
    const char *const *words = arguments->operands.items;
    char *program = NULL;
    int cause = remote_find_program(words[0], &program);
    if (!cause) {
        remote_import();
        spare_if_unfit(program);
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
    const char *output = option_value(arguments, "output");
    if (option_given(arguments, "with"))
        return tool_run(arguments);
    if (option_given(arguments, "tool-option") || option_given(arguments, "rank-of"))
        die("--tool-option and --rank-of need --with");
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
    else if (run.unfit || run.destination.unwritable)
        failure = run_unrecorded(&run, &error);
    if (failure && run.in_job)
        job_say_once(&run.place, error.message);
    else if (failure)
        say("%s", error.message);
    else
        run_conclude(&run);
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
