#include "base/buffer.h"
#include "cli/options/manual.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *meaning;
} environment[] = {
    {"NESTPROF_OUTPUT",
     "FILE: a program linked with the library records itself into the run directory FILE.d"},
    {"NESTPROF_BACKING",
     "file or snapshot: how a process stores its data, whatever the filesystem"},
    {"NESTPROF_SNAPSHOT_MS", "the least time between two snapshots, in milliseconds"},
    {"NESTPROF_TIMER_CLOCK", "monotonic: timers do not use the processor's counter"},
    {"NESTPROF_DEBUG_PATH", "directories of separate debug files, separated by colons"},
    {"NO_COLOR", "if not empty, print no colours"},
    {"COLUMNS", "the width of text"},
};

// Each character is printed as itself, so options and examples can be copied.
static void print_escaped(const char *text) {
    static const char special[] = "-\\'`~^\"";
    static const char *const escapes[] = {"\\-",   "\\e",   "\\(aq", "\\(ga",
                                          "\\(ti", "\\(ha", "\\(dq"};
    for (const char *at = text; *at; at++) {
        const char *found = strchr(special, *at);
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&", stdout);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(*at);
    }
}

static void print_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_escaped(text);
    fputs(after, stdout);
}

static void print_options(const struct option_group *group) {
    for (const struct option *option = group->options; option->name; option++) {
        puts(".TP");
        if (option->letter)
            printf("\\fB\\-%c\\fR, ", option->letter);
        print_between("\\fB\\-\\-", option->name, "\\fR");
        if (option->value)
            print_between(" \\fI", option->value, "\\fR");
        print_between("\n", option->help, "\n");
    }
}

static bool takes(const struct command *command, const struct option_group *group) {
    for (size_t i = 0; i < COUNT_OF(command->groups); i++)
        if (command->groups[i] == group)
            return true;
    return false;
}

// Where the first command that takes the group is listed, or where the list ends.
static const struct command *const *first_taker(const struct command *const *commands,
                                                const struct option_group *group) {
    while (*commands && !takes(*commands, group))
        commands++;
    return commands;
}

static bool is_shared(const struct command *const *commands, const struct option_group *group) {
    return *first_taker(first_taker(commands, group) + 1, group) != NULL;
}

static void print_command(const struct command *const *commands, const struct command *command) {
    printf(".SS %s\n\\fBnestprof %s\\fR", command->name, command->name);
    print_between(" ", command->usage, "\n");
    print_between(".PP\n", command->summary, strchr(command->summary, '?') ? "\n" : ".\n");
    if (command->description)
        print_between("", command->description, "\n");
    AUTO(buffer_free) struct buffer shared = {0};
    for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++) {
        if (is_shared(commands, command->groups[i]))
            buffer_printf(&shared, "%s%s", shared.size ? "; " : "", command->groups[i]->title);
        else
            print_options(command->groups[i]);
    }
    if (shared.size)
        print_between(".PP\nSee also, under COMMON OPTIONS: ", shared.data, ".\n");
    puts(".PP\n.RS 2");
    for (const char *line = command->example; *line;) {
        size_t size = strcspn(line, "\n");
        AUTO_FREE char *example = copy_bytes(line, size);
        print_between("$ ", example, "\n.br\n");
        line += size + (line[size] == '\n');
    }
    puts(".RE");
}

static void print_shared_group(const struct command *const *commands,
                               const struct option_group *group) {
    print_between(".SS ", group->title, "\n");
    const char *separator = "For ";
    for (; *(commands = first_taker(commands, group)); commands++, separator = ", ")
        printf("%s\\fB%s\\fR", separator, (*commands)->name);
    puts(".");
    print_options(group);
}

static void print_shared_groups(const struct command *const *commands) {
    for (const struct command *const *command = commands; *command; command++)
        for (size_t i = 0; i < COUNT_OF((*command)->groups) && (*command)->groups[i]; i++) {
            const struct option_group *group = (*command)->groups[i];
            if (first_taker(commands, group) == command && is_shared(commands, group))
                print_shared_group(commands, group);
        }
}

void print_man_page(const struct command *const *commands) {
    puts(".TH NESTPROF 1 \"\" \"nestprof " NESTPROF_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
         ".SH NAME\nnestprof \\- find where a scientific or MPI program spends its time\n"
         ".SH SYNOPSIS\n.B nestprof\n.I COMMAND\n[options]\n.br\n"
         ".B nestprof help\n[\\fICOMMAND\\fR | \\fB\\-\\-man\\fR | \\fB\\-\\-bash\\fR | "
         "\\fB\\-\\-zsh\\fR]\n.br\n.B nestprof \\-\\-version\n"
         ".SH DESCRIPTION\n.B nestprof run\n"
         "records a program, with its threads, children and MPI ranks.\n"
         "The other commands read profiles.\nA\n.I PROFILE\n"
         "is a .nprof file, a run directory, another profiler's file, or \\- for standard input.\n"
         "Several are added up.\n.SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++)
        print_command(commands, *command);
    puts(".SH COMMON OPTIONS");
    print_shared_groups(commands);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < COUNT_OF(environment); i++) {
        printf(".TP\n.B %s\n", environment[i].name);
        print_between("", environment[i].meaning, "\n");
    }
    puts(".SH EXIT STATUS\n.B run\npasses on the status of its command, or 127 if that is not "
         "found.\nOtherwise 0, 1 when\n.B diff \\-\\-fail\\-over\n"
         "trips, and 2 for bad usage or input.\n"
         ".SH SEE ALSO\nThe manual, in\n.I share/doc/nestprof\nof the installation.");
}
