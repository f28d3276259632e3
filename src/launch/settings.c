#include "launch/settings.h"

#include "base/text.h"
#include "cli/console/messages.h"
#include "layout/process_identity.h"
#include "layout/run.h"
#include "model/profile.h"

#include <inttypes.h>
#include <pwd.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

const struct option_group run_options = {
    "Options",
    (const struct option[]){
        {"output", 'o', "FILE", "the profile (default PROGRAM.nprof, numbered if that exists)"},
        {"rate", 0, "HZ", "samples a second on each thread (default 250)"},
        {"clock", 0, "cpu|wall",
         "wall also samples waiting, but can cut sleeps and polls short with EINTR (default cpu)"},
        {"paused", 0, NULL, "start with sampling paused"},
        {"no-sample", 0, NULL, "take no samples"},
        {"no-mpi", 0, NULL, "do not count or time MPI calls"},
        {"no-petsc", 0, NULL, "do not turn PETSc's events and stages into timers"},
        {"with", 0, "TOOL", "record with callgrind, memcheck, gperftools or perf instead"},
        {"tool-option", 0, "OPTION",
         "for that tool, as is any unknown option after --with; may be repeated"},
        {"rank-of", 0, "DIR", "what --with adds to each rank of an mpirun command"},
        {"label", 0, "KEY=VALUE", "describe the run; may be repeated"},
        {"quiet", 'q', NULL, "print no report"},
        {0},
    },
};

// A setting inherited from an enclosing run must not leak into this one. A default is left unsaid,
// since every process of the run copies and searches its environment.
static void export_setting(const char *variable, const char *value, bool wanted) {
    if (wanted)
        setenv(variable, value, 1);
    else
        unsetenv(variable);
}

void settings_export(const struct arguments *arguments) {
    static const char *const clocks[] = {"cpu", "wall", NULL};
    const char *clock = clocks[option_choice(arguments, "clock", clocks, 0)];
    export_setting(RUN_ENV_CLOCK, clock, clock != clocks[0]);
    long rate = option_integer(arguments, "rate", 1, RUN_MAX_RATE, RUN_DEFAULT_RATE);
    char *digits = format_text("%ld", rate);
    export_setting(RUN_ENV_RATE, digits, rate != RUN_DEFAULT_RATE);
    free(digits);
    export_setting(RUN_ENV_PAUSED, "1", option_given(arguments, "paused"));
    export_setting(RUN_ENV_NO_SAMPLE, "1", option_given(arguments, "no-sample"));
    unsetenv(RUN_ENV_CPU_SPENT);
}

void settings_export_run(const struct launch_record *record, const char *directory) {
    char *absolute = realpath(directory, NULL);
    setenv(RUN_ENV_DIRECTORY, absolute ? absolute : directory, 1);
    setenv(RUN_ENV_ID, record->run_id, 1);
    free(absolute);
}

static void add_command(struct launch_record *record, const char *const *words) {
    struct buffer line = {0};
    for (size_t i = 0; words[i]; i++) {
        char *word = text_shell_word(words[i]);
        buffer_printf(&line, "%s%s", i ? " " : "", word);
        free(word);
    }
    launch_record_add_fact(record, FACT_COMMAND, buffer_text(&line));
    launch_record_add_fact(record, FACT_PROGRAM, text_base_name(words[0]));
    buffer_free(&line);
}

static void add_labels(struct launch_record *record, const struct arguments *arguments) {
    const char *label;
    for (size_t position = 0; (label = option_next(arguments, "label", &position));) {
        const char *equals = strchr(label, '=');
        if (!equals || equals == label)
            die("--label takes KEY=VALUE, not '%s'", label);
        char *key = format_text(LABEL_PREFIX "%.*s", (int)(equals - label), label);
        launch_record_add_fact(record, key, equals + 1);
        free(key);
    }
}

struct launch_record settings_describe(const struct arguments *arguments) {
    struct launch_record record = {.launcher_pid = (uint64_t)getpid(),
                                   .pid_namespace = own_pid_namespace()};
    add_labels(&record, arguments);
    add_command(&record, arguments->operands.items);
    const struct passwd *user = getpwuid(getuid());
    if (user)
        launch_record_add_fact(&record, FACT_USER, user->pw_name);
    struct utsname system;
    uname(&system);
    launch_record_add_fact(&record, FACT_ARCHITECTURE, system.machine);
    launch_record_add_fact(&record, FACT_VERSION, NESTPROF_VERSION);
    record.host = copy_text(system.nodename);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    record.start_unix_ns = (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
    record.run_id = format_text("%" PRIx64 "-%" PRIx64, record.start_unix_ns, record.launcher_pid);
    return record;
}
