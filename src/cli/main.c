#include "base/text.h"
#include "cli/console/terminal.h"
#include "cli/options/command.h"
#include "cli/options/manual.h"
#include "cli/roomy_stack.h"
#include "launch/process/watching.h"
#include "model/store.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &command_run,      &command_report,   &command_top,    &command_tree,
    &command_timers,   &command_callers,  &command_lines,  &command_ranks,
    &command_waits,    &command_threads,  &command_io,     &command_memory,
    &command_timeline, &command_messages, &command_stacks, &command_diff,
    &command_scale,    &command_html,     &command_graph,  &command_flame,
    &command_convert,  &command_info,     &command_pack,   NULL,
};

static const struct {
    const struct command *first;
    const char *title;
} sections[] = {
    {&command_run, "Start here"},       {&command_top, "Find the costly code"},
    {&command_ranks, "Find the cause"}, {&command_diff, "Compare runs"},
    {&command_html, "Draw and export"}, {&command_info, "Check and store"},
};

static void print_overview(FILE *stream) {
    fputs("nestprof finds where a scientific or MPI program spends its time and memory.\n\n"
          "usage: nestprof COMMAND [options]\n",
          stream);
    for (size_t i = 0, section = 0; commands[i]; i++) {
        if (section < COUNT_OF(sections) && sections[section].first == commands[i])
            fprintf(stream, "\n%s\n", sections[section++].title);
        fprintf(stream, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nExample\n  nestprof run ./solver input.dat\n"
          "  mpirun -n 4 nestprof run -o job.nprof ./solver input.dat\n"
          "  nestprof report job.nprof\n\n"
          "A job can be read while it runs, and after it was killed.\n"
          "nestprof COMMAND --help lists a command's options.\n",
          stream);
}

static const struct command *find_command(const char *name) {
    for (size_t i = 0; commands[i]; i++)
        if (!strcmp(commands[i]->name, name))
            return commands[i];
    struct buffer valid = {0};
    for (size_t i = 0; commands[i]; i++)
        text_add_item(&valid, commands[i]->name);
    die("there is no command '%s'. The commands are %s", name, buffer_text(&valid));
}

static void out_of_memory(void) {
    fputs("nestprof: out of memory\n", stderr);
    _exit(EXIT_BAD_INPUT);
}

static void unreadable(const char *message) {
    progress_end();
    die("%s", message);
}

static void print_help(const char *topic) {
    if (!topic)
        print_overview(stdout);
    else if (!strcmp(topic, "--man"))
        print_man_page(commands);
    else if (!strcmp(topic, "--bash"))
        print_bash_completion(commands);
    else if (!strcmp(topic, "--zsh"))
        print_zsh_completion(commands);
    else
        print_command_help(find_command(topic));
}

static int dispatch(int count, char **words) {
    if (!strcmp(words[0], "--version")) {
        puts("nestprof " NESTPROF_VERSION);
        return 0;
    }
    if (!strcmp(words[0], "help") || !strcmp(words[0], "--help") || !strcmp(words[0], "-h")) {
        print_help(count > 1 ? words[1] : NULL);
        return 0;
    }
    if (!strcmp(words[0], "--watch-parent") && count == 3) // for the Python package alone
        return watcher_serve_parent(words[1], words[2]) ? 0 : EXIT_BAD_INPUT;
    const struct command *command = find_command(words[0]);
    struct arguments arguments = arguments_parse(command, count - 1, words + 1);
    int status = command->run(&arguments);
    arguments_free(&arguments);
    return status;
}

#ifdef __SANITIZE_ADDRESS__
/* Libraries are preloaded ahead of ASan's, also on hosts that get none of our environment. */
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
#endif

static int run_main(int argc, char **argv) {
    memory_on_exhaustion(out_of_memory);
    store_on_failure(unreadable);
    progress_listen(progress_show);
    notice_listen(say_list);
    for (size_t i = 0; commands[i]; i++)
        if (commands[i]->passes)
            summarise_register(commands[i]->passes);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    int status = dispatch(argc - 1, argv + 1);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        die("cannot write to standard output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv) {
    return on_roomy_stack(run_main, argc, argv);
}
