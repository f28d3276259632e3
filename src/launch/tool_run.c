// `run --with`: records with another profiler. Every rank runs the tool under a launcher of its
// own. Rank 0's makes the profile, unless `run` is outside mpirun and does so itself.
#include "analysis/diagnose/diagnoses.h"
#include "base/notice.h"
#include "base/text.h"
#include "formats/nprof/nprof.h"
#include "launch/job/attendance.h"
#include "launch/job/mpi_command.h"
#include "launch/process/program.h"
#include "launch/run.h"
#include "launch/tools/tool_files.h"
#include "pack/summarise.h"
#include "rundir/facts/run_facts.h"
#include "rundir/rundir.h"

#include <errno.h>

enum {
    MOST_FILES_NAMED = 4
};

// In arguments, because launchers do not all pass the environment to other hosts.
static void add_rank_launcher(struct words *words, const struct launched_run *run) {
    AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *directory = realpath(run->destination.directory, NULL);
    words_add(words, self ? self : program_invocation_name);
    words_add(words, "run");
    words_take(words, format_text("--rank-of=%s", directory ?: run->destination.directory));
    words_take(words, format_text("--with=%s", tool_names[run->settings->tool]));
    words_take(words, format_text("--rate=%ld", run->settings->rate));
    const struct words *options = &run->settings->tool_options;
    for (size_t i = 0; i < options->list.count; i++)
        words_take(words, format_text("--tool-option=%s", options->list.items[i]));
}

static struct words command_for_job(const struct launched_run *run) {
    struct words words = {0};
    const char *const *program = mpi_command_program(run->launcher);
    words_add(&words, run->settings->command[0]);
    for (const char *const *word = run->settings->command + 1; *word; word++) {
        if (word == program)
            add_rank_launcher(&words, run);
        else if (word > run->launcher && !strcmp(*word, ":"))
            program = mpi_command_program(word);
        words_add(&words, *word);
    }
    return words;
}

static bool check_job(struct launched_run *run, struct error *error) {
    const char *const *program = mpi_command_program(run->launcher);
    if (!program)
        return fail(error,
                    "cannot find the program that %s is to start. Check its name, or put `nestprof "
                    "run --with %s` just before it",
                    *run->launcher, tool_names[run->settings->tool]);
    launch_record_add_fact(&run->record, FACT_PROGRAM, text_base_name(*program));
    return tool_check(run->settings->tool, *program, error);
}

static bool claim(struct launched_run *run, struct error *error) {
    if (run->settings->outer_directory)
        run->destination.directory = copy_text(run->settings->outer_directory);
    else if (!run_claim_destination(run, error))
        return false;
    if (!run->launcher)
        run->tool_folder =
            tool_files_make_folder(run->destination.directory, run->place.rank, error);
    return run->launcher || run->tool_folder;
}

static int execute(struct launched_run *run, struct error *error) {
    struct words words = run->launcher ? command_for_job(run)
                                       : tool_command(run->settings->tool, run->settings->rate,
                                                      &run->settings->tool_options,
                                                      run->settings->command, run->tool_folder);
    const char *const *list = (const char *const *)words.list.items;
    int cause =
        child_run(list[0], list, &run->inheritance, &run->destination, NULL, NULL, &run->outcome);
    int failure = cause ? program_failure(list[0], cause, error) : 0;
    words_free(&words);
    if (failure && !run->in_job && !run->settings->outer_directory) {
        struct error ignored;
        if (run->tool_folder)
            rmdir(run->tool_folder);
        rundir_remove(run->destination.directory, &ignored);
    }
    return failure;
}

int run_with_tool(struct launched_run *run, struct error *error) {
    if (!run->in_job && !run->settings->outer_directory)
        run->launcher = mpi_command_launcher(run->settings->command);
    const char *name = run->settings->command[0];
    int cause = program_find(name, &run->program);
    // As mpirun would have, had it started the program itself.
    if (cause && run->settings->outer_directory && !strchr(name, '/')) {
        cause = program_find_in(".", name, &run->program);
        if (!cause)
            run->settings->command[0] = run->program;
    }
    if (cause)
        return program_failure(name, cause, error);
    bool usable = run->launcher ? check_job(run, error)
                                : tool_check(run->settings->tool, run->program, error);
    if (!usable || !claim(run, error))
        return EXIT_REFUSED;
    if (!run->launcher && !run->in_job && !run->settings->outer_directory &&
        mpi_command_in_script(run->program))
        notice("%s seems to start an MPI job, and --with cannot find ranks through a script. Put "
               "`nestprof run --with %s` on its mpirun line",
               name, tool_names[run->settings->tool]);
    return execute(run, error);
}

static void name_kept_files(enum tool tool, const struct words *kept) {
    AUTO(buffer_free) struct buffer names = {0};
    for (size_t i = 0; i < kept->list.count && i < MOST_FILES_NAMED; i++)
        text_add_item(&names, kept->list.items[i]);
    if (kept->list.count > MOST_FILES_NAMED)
        buffer_printf(&names, " and %zu more", kept->list.count - MOST_FILES_NAMED);
    if (kept->list.count)
        notice("%s's own output is in %s", tool_names[tool], buffer_text(&names));
}

static void publish(const struct launched_run *run, struct profile *profile) {
    struct error error;
    describe_launch(profile, &run->record);
    profile_set_fact(profile, "recorded-with", tool_names[run->settings->tool]);
    bool valid = profile_validate(profile, &error);
    if (valid) {
        summarise(profile);
        diagnose_notes(profile);
    }
    if (!valid || !nprof_write(profile, run->destination.file, &error))
        notice("no profile was written: %s", error.message);
    else if (run->settings->report)
        run->settings->report(profile, run->destination.file);
}

static void pack(const struct launched_run *run, bool all_came) {
    const char *directory = run->destination.directory;
    struct error error;
    struct tool_harvest harvest =
        tool_files_harvest(run->settings->tool, &run->destination, &error);
    if (harvest.profile)
        publish(run, harvest.profile);
    else
        notice("no profile was written: %s", error.message);
    if (!harvest.profile || run->settings->report)
        name_kept_files(run->settings->tool, &harvest.kept);
    if (run->in_job && all_came)
        attendance_remove(directory, &run->place);
    if (harvest.unfinished || !all_came)
        notice("not every rank has ended; the files of the others stay in %s", directory);
    else if (!rundir_remove(directory, &error))
        notice("%s stays: %s", directory, error.message);
    profile_free(harvest.profile);
    words_free(&harvest.kept);
}

void run_conclude_with_tool(struct launched_run *run) {
    struct error error;
    child_outcome_record(&run->outcome, &run->record);
    run->record.job_size = run->place.size > 0 ? (uint64_t)run->place.size : 0;
    if (run->tool_folder && !launch_record_write(&run->record, run->tool_folder, &error))
        notice("%s", error.message);
    if (run->settings->outer_directory || run->place.rank != 0)
        return;
    pack(run, !run->in_job || job_await_tools(&run->place, run->destination.directory,
                                              &run->outcome, tool_files_ended_ranks));
}
