// What every command that shows a profile has in common: its options, input and output.
#ifndef NESTPROF_CLI_COMMANDS_VIEW_REQUEST_H
#define NESTPROF_CLI_COMMANDS_VIEW_REQUEST_H

#include "analysis/filter/choose.h"
#include "base/output_file.h"
#include "cli/options/command.h"
#include "views/layout/output.h"

extern const struct option_group data_options, row_options, output_options, folding_options,
    mix_options;

struct view_request {
    struct profile *profile;
    struct selection selection;
    struct row_choice choice;
    struct output output;
    bool shows_internals, folds_foreign;
    struct pattern *pattern; // for a command that ends with one
    char *source;            // the profiles' names, as shell words
};

// These exit with a message on bad usage or input.

// Opens profiles as the options say. The caller frees the result.
struct profile *open_profiles(const struct arguments *arguments, const char *const *paths,
                              size_t count);

// Reads the options, then the operands. Without -n, text and Markdown are
// limited to `usual_rows` (0 for all).
struct view_request view_request_open(const struct arguments *arguments, size_t usual_rows);
// The same without any profile, for a command that opens its own.
struct view_request view_request_options(const struct arguments *arguments, size_t usual_rows);
// For views whose figures are fixed. `own` is the one metric that may be named, or NULL.
void view_request_refuse_metric(const struct view_request *request, const char *own,
                                const char *reason);
void view_request_need_mean(const struct view_request *request, const char *message);
struct query view_request_query(const struct view_request *request);
// Another tool's file keeps that tool's figures unless the options say otherwise.
bool view_request_folds(const struct view_request *request);

// As view_request_query, with the internals of MPI and OpenMP folded unless the options ask for
// them. The query borrows `folded`, which needs no freeing.
struct query view_request_folded_query(const struct view_request *request,
                                       struct selection *folded);
void view_request_choose(const struct view_request *request, struct listing *listing);

// On standard error, unless the output is JSON, which carries them.
void view_request_warn(const struct view_request *request, const struct listing *listing);
void view_request_close(struct view_request *request);

const char *needed_output(const struct arguments *arguments, const char *extension); // after -o
struct output_file open_output(const char *path);
void commit_output(struct output_file *file); // does nothing for one of zeros

#endif
