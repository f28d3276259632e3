#include "launch/run.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "base/text.h"
#include "launch/job/attendance.h"
#include "layout/process_identity.h"
#include "layout/run.h"
#include "model/binders.h"

#include <inttypes.h>
#include <pwd.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static void add_command(struct launch_record *record, const char *const *words) {
    AUTO(buffer_free) struct buffer line = {0};
    for (size_t i = 0; words[i]; i++) {
        AUTO_FREE char *word = text_shell_word(words[i]);
        buffer_printf(&line, "%s%s", i ? " " : "", word);
    }
    launch_record_add_fact(record, FACT_COMMAND, buffer_text(&line));
    launch_record_add_fact(record, FACT_PROGRAM, text_base_name(words[0]));
}

static void add_label(struct launch_record *record, const char *label) {
    int size = (int)strcspn(label, "=");
    AUTO_FREE char *key = format_text(LABEL_PREFIX "%.*s", size, label);
    launch_record_add_fact(record, key, label + size + 1);
}

// The innermost one that started this process, or NULL.
static const char *launcher_in_use(void) {
    if (getenv("OMPI_COMM_WORLD_RANK"))
        return LAUNCHER_OPEN_MPI;
    if (getenv("I_MPI_HYDRA_UUID"))
        return LAUNCHER_INTEL_MPI;
    if (getenv("MPI_LOCALRANKID"))
        return LAUNCHER_HYDRA;
    return getenv("SLURM_STEP_ID") ? LAUNCHER_SRUN : NULL;
}

// What may have bound the program to some of the cores.
static void add_binders(struct launch_record *record) {
    static const char *const settings[] = {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
                                           "KMP_AFFINITY"};
    const char *launcher = launcher_in_use();
    if (launcher)
        launch_record_add_fact(record, FACT_LAUNCHER, launcher);
    AUTO(buffer_free) struct buffer binding = {0};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = getenv(settings[i]);
        if (value && *value)
            buffer_printf(&binding, "%s%s=%s", binding.size ? " " : "", settings[i], value);
    }
    if (binding.size)
        launch_record_add_fact(record, FACT_THREAD_BINDING, binding.data);
}

static struct launch_record describe(const struct run_settings *settings) {
    struct launch_record record = {.launcher_pid = (uint64_t)getpid(),
                                   .pid_namespace = own_pid_namespace()};
    for (size_t i = 0; i < settings->labels.list.count; i++)
        add_label(&record, settings->labels.list.items[i]);
    add_command(&record, settings->command);
    add_binders(&record);
    record.delay_ns = (uint64_t)(settings->delay * 1e9);
    if (record.delay_ns)
        launch_record_add_fact(&record, FACT_DELAY, in_seconds(settings->delay).text);
    const struct passwd *user = getpwuid(getuid());
    if (user)
        launch_record_add_fact(&record, FACT_USER, user->pw_name);
    struct utsname system;
    uname(&system);
    launch_record_add_fact(&record, FACT_ARCHITECTURE, system.machine);
    launch_record_add_fact(&record, FACT_VERSION, NESTPROF_VERSION);
    record.host = copy_text(system.nodename);
    record.start_unix_ns = clock_ns(CLOCK_REALTIME);
    record.run_id = format_text("%" PRIx64 "-%" PRIx64, record.start_unix_ns, record.launcher_pid);
    return record;
}

struct launched_run run_new(const struct run_settings *settings) {
    struct launched_run run = {.settings = settings, .inheritance = child_prepare()};
    run.record = describe(settings);
    if (settings->outer_directory)
        job_find_place(environ, &run.place);
    else if (!(run.in_job = job_has_peers(&run.place, settings->output)))
        run.place = (struct job_place){0};
    return run;
}

// Once the run is claimed, since the ranks of a job then have the start of the first.
static void export_delay(const struct launch_record *record) {
    AUTO_FREE char *until = format_text("%" PRIu64, record->start_unix_ns + record->delay_ns);
    if (record->delay_ns)
        setenv(RUN_ENV_DELAY_UNTIL, until, 1);
    else
        unsetenv(RUN_ENV_DELAY_UNTIL); // an enclosing run's
}

bool run_claim_destination(struct launched_run *run, struct error *error) {
    const char *output = run->settings->output;
    bool claimed = run->in_job ? job_join(&run->destination, &run->place, output, run->program,
                                          &run->record, error)
                               : destination_claim(&run->destination, output, run->program,
                                                   &run->record, false, error);
    if (claimed)
        export_delay(&run->record);
    return claimed;
}

bool run_remove_directory(const struct launched_run *run, struct error *error) {
    if (run->in_job)
        attendance_remove(run->destination.directory, &run->place);
    return destination_remove_directory(&run->destination, error);
}

void run_free(struct launched_run *run) {
    destination_free(&run->destination);
    launch_record_free(&run->record);
    free(run->program);
    free(run->tool_folder);
}
