#include "launch/tools/tool_run.h"

#include "base/notice.h"
#include "base/text.h"
#include "cli/commands/report.h"
#include "cli/console/messages.h"
#include "formats/nprof/nprof.h"
#include "launch/job/attendance.h"
#include "launch/job/job.h"
#include "launch/job/mpi_command.h"
#include "launch/process/program.h"
#include "launch/settings.h"
#include "launch/tools/tool_files.h"
#include "pack/summarise.h"
#include "rundir/facts/run_facts.h"
#include "rundir/rundir.h"

#include <errno.h>

enum {
    MOST_FILES_NAMED = 4
};

struct tool_run {
    const struct arguments *arguments;
    enum tool tool;
    struct inheritance inheritance;
    struct launch_record record;
    const char *outer_directory; // of the run outside mpirun, when this is one of its ranks
    const char *const *launcher; // mpirun among the operands, when this is that run
    bool in_job;                 // as one of several ranks that have no such run
    struct job_place place;
    char *program, *folder;
    struct destination destination;
    struct child_outcome outcome;
};

static void add_option(struct words *words, const char *name, const char *value) {
    char *word = format_text("--%s=%s", name, value);
    words_add(words, word);
    free(word);
}

// In arguments, because launchers do not all pass the environment to other hosts.
static void add_rank_launcher(struct words *words, const struct tool_run *run) {
    char *self = realpath("/proc/self/exe", NULL);
    char *directory = realpath(run->destination.directory, NULL);
    words_add(words, self ? self : program_invocation_name);
    words_add(words, "run");
    add_option(words, "rank-of", directory ? directory : run->destination.directory);
    static const char *const passed[] = {"with", "rate", "tool-option"};
    const char *value;
    for (size_t i = 0; i < COUNT_OF(passed); i++)
        for (size_t position = 0; (value = option_next(run->arguments, passed[i], &position));)
            add_option(words, passed[i], value);
    free(directory);
    free(self);
}

static struct words command_for_job(const struct tool_run *run) {
    struct words words = {0};
    const char *const *program = mpi_command_program(run->launcher);
    words_add(&words, run->arguments->operands.items[0]);
    for (const char *const *word = run->arguments->operands.items + 1; *word; word++) {
        if (word == program)
            add_rank_launcher(&words, run);
        else if (word > run->launcher && !strcmp(*word, ":"))
            program = mpi_command_program(word);
        words_add(&words, *word);
    }
    return words;
}

static bool check_job(struct tool_run *run, struct error *error) {
    const char *const *program = mpi_command_program(run->launcher);
    if (!program)
        return fail(error,
                    "cannot find the program that %s is to start. Check its name, or put `nestprof "
                    "run --with %s` just before it",
                    *run->launcher, tool_name(run->tool));
    launch_record_add_fact(&run->record, FACT_PROGRAM, text_base_name(*program));
    return tool_check(run->tool, *program, error);
}

static bool claim(struct tool_run *run, struct error *error) {
    const char *output = option_value(run->arguments, "output");
    if (run->outer_directory)
        run->destination.directory = copy_text(run->outer_directory);
    else if (!(run->in_job ? job_join(&run->destination, &run->place, output, run->program,
                                      &run->record, error)
                           : destination_claim(&run->destination, output, run->program,
                                               &run->record, false, error)))
        return false;
    if (!run->launcher)
        run->folder = tool_files_make_folder(run->destination.directory, run->place.rank, error);
    return run->launcher || run->folder;
}

// Returns 0, or the exit status with which to give up.
static int prepare(struct tool_run *run, struct error *error) {
    const char *name = run->arguments->operands.items[0];
    int cause = program_find(name, &run->program);
    // As mpirun would have, had it started the program itself.
    if (cause && run->outer_directory && !strchr(name, '/')) {
        cause = program_find_in(".", name, &run->program);
        if (!cause)
            run->arguments->operands.items[0] = run->program;
    }
    if (cause)
        return program_failure(name, cause, error);
    bool usable =
        run->launcher ? check_job(run, error) : tool_check(run->tool, run->program, error);
    if (!usable || !claim(run, error))
        return EXIT_BAD_INPUT;
    if (!run->launcher && !run->in_job && !run->outer_directory &&
        mpi_command_in_script(run->program))
        notice("%s seems to start an MPI job, and --with cannot find ranks through a script. Put "
               "`nestprof run --with %s` on its mpirun line",
               name, tool_name(run->tool));
    return 0;
}

// Returns 0 once the command has ended, or the exit status for one that did not start.
static int execute(struct tool_run *run, struct error *error) {
    struct words words =
        run->launcher ? command_for_job(run) : tool_command(run->tool, run->arguments, run->folder);
    const char *const *list = (const char *const *)words.list.items;
    int cause = child_run(list[0], list, &run->inheritance, &run->destination, NULL, &run->outcome);
    int failure = cause ? program_failure(list[0], cause, error) : 0;
    words_free(&words);
    if (failure && !run->in_job && !run->outer_directory) {
        struct error ignored;
        if (run->folder)
            rmdir(run->folder);
        rundir_remove(run->destination.directory, &ignored);
    }
    return failure;
}

static void name_kept_files(enum tool tool, const struct words *kept) {
    struct buffer names = {0};
    for (size_t i = 0; i < kept->list.count && i < MOST_FILES_NAMED; i++)
        text_add_item(&names, kept->list.items[i]);
    if (kept->list.count > MOST_FILES_NAMED)
        buffer_printf(&names, " and %zu more", kept->list.count - MOST_FILES_NAMED);
    if (kept->list.count)
        notice("%s's own output is in %s", tool_name(tool), buffer_text(&names));
    buffer_free(&names);
}

static void publish(const struct tool_run *run, struct profile *profile) {
    struct error error;
    describe_launch(profile, &run->record);
    profile_set_fact(profile, "recorded-with", tool_name(run->tool));
    bool valid = profile_validate(profile, &error);
    if (valid)
        summarise(profile);
    if (!valid || !nprof_write(profile, run->destination.file, &error))
        notice("no profile was written: %s", error.message);
    else if (!option_given(run->arguments, "quiet"))
        print_report(profile, run->destination.file, stderr);
}

static void pack(const struct tool_run *run, bool all_came) {
    const char *directory = run->destination.directory;
    struct error error;
    struct tool_harvest harvest = tool_files_harvest(run->tool, &run->destination, &error);
    if (harvest.profile)
        publish(run, harvest.profile);
    else
        notice("no profile was written: %s", error.message);
    if (!harvest.profile || !option_given(run->arguments, "quiet"))
        name_kept_files(run->tool, &harvest.kept);
    if (run->in_job && all_came)
        attendance_remove(directory, &run->place);
    if (harvest.unfinished || !all_came)
        notice("not every rank has ended; the files of the others stay in %s", directory);
    else if (!rundir_remove(directory, &error))
        notice("%s stays: %s", directory, error.message);
    profile_free(harvest.profile);
    words_free(&harvest.kept);
}

// No failure here changes the exit status, which is the program's.
static void conclude(struct tool_run *run) {
    struct error error;
    child_outcome_record(&run->outcome, &run->record);
    run->record.job_size = run->place.size > 0 ? (uint64_t)run->place.size : 0;
    if (run->folder && !launch_record_write(&run->record, run->folder, &error))
        notice("%s", error.message);
    if (run->outer_directory || run->place.rank != 0)
        return;
    pack(run, !run->in_job || job_await_tools(&run->place, run->destination.directory,
                                              &run->outcome, tool_files_ended_ranks));
}

static void find_role(struct tool_run *run) {
    run->outer_directory = option_value(run->arguments, "rank-of");
    if (run->outer_directory) {
        job_find_place(environ, &run->place);
        return;
    }
    run->in_job = job_has_peers(&run->place, option_value(run->arguments, "output"));
    if (!run->in_job) {
        run->place = (struct job_place){0};
        run->launcher = mpi_command_launcher(run->arguments->operands.items);
    }
}

int tool_run(const struct arguments *arguments) {
    struct tool_run run = {.arguments = arguments,
                           .tool = tool_chosen(arguments),
                           .inheritance = child_prepare(),
                           .record = settings_describe(arguments)};
    find_role(&run);
    struct error error;
    int failure = prepare(&run, &error);
    if (!failure)
        failure = execute(&run, &error);
    if (failure && (run.in_job || run.outer_directory))
        job_say_once(&run.place, error.message);
    else if (failure)
        notice("%s", error.message);
    else
        conclude(&run);
    destination_free(&run.destination);
    launch_record_free(&run.record);
    free(run.program);
    free(run.folder);
    return failure ? failure : child_imitate_ending(run.outcome.status);
}
