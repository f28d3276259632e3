// A subcommand. Each lives in its own file, and main.c lists them.
#ifndef NESTPROF_CLI_OPTIONS_COMMAND_H
#define NESTPROF_CLI_OPTIONS_COMMAND_H

#include "cli/console/messages.h"
#include "cli/options/options.h"
#include "pack/summarise.h"

struct command {
    const char *name;
    const char *usage;       // what follows "nestprof NAME"
    const char *summary;     // one line
    const char *description; // optional; help wraps it
    const char *example;     // whole command lines, one to a line
    const struct option_group *groups[8];
    size_t least_operands;
    bool options_end_at_operand; // the rest belongs to another program
    bool ends_with_pattern;      // its last operand is a regular expression
    bool shows_counters;         // and so has something to say of a file that has nothing else
    view_passes *passes;         // optional: lets it answer from a large file's summaries alone
    bool checks_whole_file;      // in spite of those, before it begins
    int (*run)(const struct arguments *arguments); // returns the exit status
};

extern const struct command command_run, command_report, command_top, command_tree, command_timers,
    command_callers, command_lines, command_ranks, command_waits, command_threads, command_io,
    command_memory, command_timeline, command_messages, command_stacks, command_html, command_graph,
    command_flame, command_diff, command_scale, command_convert, command_info, command_pack;

void print_command_help(const struct command *command);

#endif
