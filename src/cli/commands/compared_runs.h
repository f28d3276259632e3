// What the commands that compare runs have in common. These exit with a message on failure.
#ifndef NESTPROF_CLI_COMMANDS_COMPARED_RUNS_H
#define NESTPROF_CLI_COMMANDS_COMPARED_RUNS_H

#include "analysis/compare/runs.h"
#include "cli/commands/view_request.h"

struct runs {
    VECTOR(struct run) list;
};

// Adds each path as a run; or with --as-ranks, all of them as one.
void runs_open(struct runs *runs, const struct arguments *arguments, const char *const *paths,
               size_t count);
void runs_close(struct runs *runs);

bool output_is(const struct arguments *arguments, const char *format); // by the name after -o

// For a table: without --format, the name after -o chooses it. A name of another format is refused.
void follow_output_name(struct view_request *request, const struct arguments *arguments);

// Points the request's output at the file of -o, if there is one. Commit the result either way.
struct output_file redirect_output(struct view_request *request, const struct arguments *arguments);

#endif
