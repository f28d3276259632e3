#include "launch/run.h"

#include "cli/commands/report.h"
#include "cli/options/command.h"
#include "launch/job/remote.h"
#include "launch/process/event_check.h"
#include "layout/run.h"
#include "model/store.h"

static const struct option_group run_options = {
    "Options",
    (const struct option[]){
        {"output", 'o', "FILE", "the profile (default PROGRAM.nprof, numbered if that exists)"},
        {"rate", 0, "HZ", "samples a second on each thread (default 250)"},
        {"clock", 0, "cpu|wall",
         "cpu, the default, accounts for waiting too; wall interrupts waits to sample them, and "
         "can cut sleeps and polls short with EINTR"},
        {"event", 0, "NAME",
         "also sample on an event, such as cycles, cache-misses or page-faults; may be repeated"},
        {"paused", 0, NULL, "take no samples until the program calls nestprof_start()"},
        {"delay", 0, "TIME", "leave out the start of the run, such as 90s or 2min; timers go on"},
        {"no-sample", 0, NULL, "take no samples; timers, total times and peak memory stay"},
        {"no-waits", 0, NULL, "do not look where blocked threads are; their total time stays"},
        {"no-heap", 0, NULL, "do not record who holds the memory"},
        {"no-python", 0, NULL, "show the interpreter's native frames, not Python's functions"},
        {"no-mpi", 0, NULL, "do not count or time MPI calls"},
        {"no-petsc", 0, NULL, "do not turn PETSc's events and stages into timers"},
        {"no-annotations", 0, NULL, "do not turn the ranges of Kokkos and NVTX into timers"},
        {"with", 0, "TOOL", "record with callgrind, memcheck, gperftools or perf instead"},
        {"tool-option", 0, "OPTION",
         "for that tool, as is any unknown option after --with; may be repeated"},
        {"rank-of", 0, "DIR", "internal: what --with adds to each rank of an mpirun command"},
        {"label", 0, "KEY=VALUE", "describe the run; may be repeated"},
        {"quiet", 'q', NULL, "print no report"},
        {0},
    },
};

static struct words values_of(const struct arguments *arguments, const char *name) {
    struct words values = {0};
    const char *value;
    for (size_t position = 0; (value = option_next(arguments, name, &position));)
        words_add(&values, value);
    return values;
}

static void check_combination(const struct arguments *arguments, enum tool tool) {
    static const char *const ours[] = {"event",     "clock",    "paused",    "delay",
                                       "no-sample", "no-waits", "no-python", "no-heap"};
    for (size_t i = 0; tool != TOOL_NONE && i < COUNT_OF(ours); i++)
        if (option_given(arguments, ours[i]))
            die("--%s is for nestprof's own sampler, which --with turns off", ours[i]);
    if (option_given(arguments, "delay") && option_given(arguments, "no-sample"))
        die("--delay puts off the samples, which --no-sample turns off");
    if (option_given(arguments, "event") && option_given(arguments, "no-sample"))
        die("--event asks for samples, which --no-sample turns off");
    if (tool == TOOL_NONE &&
        (option_given(arguments, "tool-option") || option_given(arguments, "rank-of")))
        die("--tool-option and --rank-of need --with");
    const char *value;
    for (size_t position = 0; (value = option_next(arguments, "tool-option", &position));)
        if (tool == TOOL_GPERFTOOLS && (*value == '-' || !strchr(value, '=')))
            die("gperftools has no option %s. Give it variables, as in --tool-option "
                "CPUPROFILE_REALTIME=1",
                value);
    for (size_t position = 0; (value = option_next(arguments, "label", &position));)
        if (*value == '=' || !strchr(value, '='))
            die("--label takes KEY=VALUE, not '%s'", value);
}

static char *events_of(const struct arguments *arguments) {
    char *list = NULL;
    struct error error;
    const char *value;
    for (size_t position = 0; (value = option_next(arguments, "event", &position));)
        if (!events_add_names(&list, value, &error)) {
            free(list);
            die("%s", error.message);
        }
    return list;
}

static struct run_settings read_settings(const struct arguments *arguments) {
    static const char *const clocks[] = {"cpu", "wall", NULL};
    struct run_settings settings = {.command = arguments->operands.items,
                                    .output = option_value(arguments, "output"),
                                    .tool = option_choice(arguments, "with", tool_names, TOOL_NONE),
                                    .paused = option_given(arguments, "paused"),
                                    .no_sample = option_given(arguments, "no-sample"),
                                    .no_waits = option_given(arguments, "no-waits"),
                                    .no_python = option_given(arguments, "no-python"),
                                    .no_heap = option_given(arguments, "no-heap"),
                                    .no_mpi = option_given(arguments, "no-mpi"),
                                    .no_petsc = option_given(arguments, "no-petsc"),
                                    .no_annotations = option_given(arguments, "no-annotations"),
                                    .outer_directory = option_value(arguments, "rank-of"),
                                    .report =
                                        option_given(arguments, "quiet") ? NULL : print_report};
    check_combination(arguments, settings.tool);
    settings.wall_clock = option_choice(arguments, "clock", clocks, 0);
    settings.rate = option_integer(arguments, "rate", 1, RUN_MAX_RATE, RUN_DEFAULT_RATE);
    settings.delay = option_seconds(arguments, "delay", 0);
    settings.events = events_of(arguments);
    settings.labels = values_of(arguments, "label");
    settings.tool_options = values_of(arguments, "tool-option");
    return settings;
}

static struct launched_run run;

// Allocates nothing.
static void leave_unpacked(const char *cause) {
    fprintf(stderr, "nestprof: %s. The data stays in %s, for nestprof pack\n", cause,
            run.destination.directory);
    _exit(child_imitate_ending(run.outcome.status));
}

static void leave_for_lack_of_memory(void) {
    leave_unpacked("out of memory");
}

// Returns 0 once the program has ended, or the exit status with which to give up.
static int record(const struct run_settings *settings, struct error *error) {
    struct job_place place;
    bool sampled = settings->tool == TOOL_NONE;
    if (sampled && !settings->output && remote_run_exists() && job_find_place(environ, &place))
        return remote_become_rank(settings->command, error);
    run = run_new(settings);
    int failure = sampled ? run_sampled(&run, error) : run_with_tool(&run, error);
    if (!failure && sampled) {
        memory_on_exhaustion(leave_for_lack_of_memory);
        store_on_failure(leave_unpacked);
        run_conclude_sampled(&run);
    } else if (!failure) {
        run_conclude_with_tool(&run);
    }
    return failure;
}

static int run_command(const struct arguments *arguments) {
    struct run_settings settings = read_settings(arguments);
    struct error error;
    int failure = record(&settings, &error);
    if (failure && (run.in_job || settings.outer_directory))
        job_say_once(&run.place, error.message);
    else if (failure)
        say("%s", error.message);
    run_free(&run);
    free(settings.events);
    words_free(&settings.labels);
    words_free(&settings.tool_options);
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
