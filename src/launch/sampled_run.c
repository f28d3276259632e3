// Starts a program with our runtime preloaded.
#include "base/notice.h"
#include "base/text.h"
#include "launch/job/remote.h"
#include "launch/process/event_check.h"
#include "launch/process/hardware.h"
#include "launch/process/preload.h"
#include "launch/process/program.h"
#include "launch/run.h"
#include "layout/events.h"
#include "layout/run.h"
#include "layout/waits.h"
#include "rundir/rundir.h"

// A setting inherited from an enclosing run must not leak into this one. A default is left unsaid,
// since every process of the run copies and searches its environment.
static void export_setting(const char *variable, const char *value, bool wanted) {
    if (wanted)
        setenv(variable, value, 1);
    else
        unsetenv(variable);
}

static void export_settings(const struct launched_run *run) {
    const struct run_settings *settings = run->settings;
    AUTO_FREE char *rate = format_text("%ld", settings->rate);
    AUTO_FREE char *absolute = realpath(run->destination.directory, NULL);
    export_setting(RUN_ENV_CLOCK, "wall", settings->wall_clock);
    export_setting(RUN_ENV_RATE, rate, settings->rate != RUN_DEFAULT_RATE);
    export_setting(RUN_ENV_PAUSED, "1", settings->paused);
    export_setting(RUN_ENV_NO_SAMPLE, "1", settings->no_sample);
    export_setting(RUN_ENV_NO_WAITS, "1", settings->no_waits);
    export_setting(RUN_ENV_NO_PYTHON, "1", settings->no_python);
    export_setting(RUN_ENV_NO_HEAP, "1", settings->no_heap);
    export_setting(RUN_ENV_EVENTS, settings->events, settings->events != NULL);
    unsetenv(RUN_ENV_CPU_SPENT);
    if (!settings->no_sample) // Julia then lists its code in memory, as Numba always does
        setenv("ENABLE_GDBLISTENER", "1", false);
    setenv(RUN_ENV_DIRECTORY, absolute ? absolute : run->destination.directory, 1);
    setenv(RUN_ENV_ID, run->record.run_id, 1);
}

static void preload(const struct run_settings *settings, const char *library) {
    preload_add(library);
    preload_add_shim(library, RUN_UNVERSIONED_LIBRARY);
    if (!settings->no_mpi)
        preload_add_shim(library, "libnestprof-mpi.so");
    if (!settings->no_petsc)
        preload_add_shim(library, "libnestprof-petsc.so");
    if (!settings->no_annotations)
        preload_add_shim(library, "libnestprof-annotations.so");
}

static int execute(struct launched_run *run, struct error *error) {
    const char *const *words = run->settings->command;
    AUTO(watching_free) struct watching watching = watching_prepare(run->in_job);
    if (run->in_job && run->place.rank != 0) {
        watching_detach(&watching);
        return program_failure(run->program, child_exec(run->program, words, &run->inheritance),
                               error);
    }
    // The totals would compete with the samples for the few counters.
    struct hardware hardware = hardware_start(!events_need_processor(run->settings->events));
    struct life_watch watch = life_watch_begin(run->destination.directory, &run->record);
    int cause = child_run(run->program, words, &run->inheritance, &run->destination, &watch,
                          &watching, &run->outcome);
    hardware_finish(&hardware, &run->record);
    if (!cause)
        return 0;
    if (rundir_is_blank(run->destination.directory))
        run_remove_directory(run, error);
    return program_failure(run->program, cause, error);
}

// A job may have queued for days, so it does not fail for want of a profile. Returns only on
// failure.
static int run_unrecorded(const struct launched_run *run, struct error *error) {
    if (run->place.rank == 0)
        notice("the program runs unrecorded: %s", error->message);
    int cause = child_exec(run->program, run->settings->command, &run->inheritance);
    return program_failure(run->program, cause, error);
}

// One host's lack must not end a job, and Slurm's commands run the program on other hosts.
static bool check_events(const struct launched_run *run, struct error *error) {
    const struct run_settings *settings = run->settings;
    if (!settings->events || events_available(settings->events, (uint32_t)settings->rate, error))
        return true;
    const char *name = text_base_name(run->program);
    bool goes_on =
        run->in_job || !strcmp(name, "srun") || !strcmp(name, "sbatch") || !strcmp(name, "salloc");
    if (goes_on && (!run->in_job || run->place.rank == 0))
        notice("%s. The job goes on, and each rank samples the events that its host has",
               error->message);
    return goes_on;
}

int run_sampled(struct launched_run *run, struct error *error) {
    const char *name = run->settings->command[0];
    int cause = program_find(name, &run->program);
    if (cause)
        return program_failure(name, cause, error);
    if (!check_events(run, error))
        return EXIT_REFUSED;
    if (run->settings->no_waits)
        launch_record_add_fact(&run->record, FACT_WAITS, "not watched");
    AUTO_FREE char *library = preload_find(RUN_LIBRARY, error);
    bool unfit = library && program_is_unfit(run->program, library, error);
    bool ready = library && !unfit && program_check(run->program, library, error) &&
                 run_claim_destination(run, error);
    if (ready)
        preload(run->settings, library);
    if (!ready)
        return unfit || run->destination.unwritable ? run_unrecorded(run, error) : EXIT_REFUSED;
    export_settings(run);
    remote_export();
    return execute(run, error);
}
