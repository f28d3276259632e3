#include "cli/commands/view_request.h"
#include "views/tables/waits_view.h"

enum {
    USUAL_ROWS = 15
};

static void make_passes(const struct profile *profile) {
    struct selection everything = {0};
    struct error error;
    struct waits waits;
    waits_of(&waits, profile, &everything, &error);
    waits_free(&waits);
}

static int run_waits(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request = view_request_open(arguments, USUAL_ROWS);
    view_request_refuse_metric(&request, "wall", "waits divides up the metric `wall`");
    view_request_need_mean(
        &request,
        "only the mean over ranks adds up to the wall time. --rank shows one rank's budget");
    AUTO(waits_free) struct waits waits;
    struct error error;
    if (!waits_of(&waits, request.profile, &request.selection, &error))
        die("%s: %s", request.source, error.message);
    view_waits(&request.output, &waits, request.choice.limit);
    view_request_warn(&request, &waits.texts);
    return 0;
}

static const struct option_group waits_options = {
    "Print", (const struct option[]){
                 {"rows", 'n', "N", "at most N rows; 0 is all"},
                 {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
                 {0},
             }};

const struct command command_waits = {
    .name = "waits",
    .usage = "[options] PROFILE...",
    .summary = "Where does the wall time go, and what is the program waiting for?",
    .description = "The budget adds up to the wall time. It is the mean over ranks, and within a "
                   "rank the mean over the threads that do the program's work. Waiting counts as "
                   "waiting whether it spins or sleeps. The rows are all of it but compute. "
                   "--metric and --stat do not apply.",
    .example = "nestprof waits solver.nprof\n"
               "nestprof waits job.nprof --rank 0 --under write_checkpoint",
    .groups = {&data_options, &waits_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_waits,
};
