#include "cli/commands/view_request.h"
#include "views/tables/stacks_view.h"

enum {
    USUAL_GROUPS = 12
};

static int run_stacks(const struct arguments *arguments) {
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, USUAL_GROUPS);
    view_request_refuse_metric(&request, NULL, "stacks shows where threads are, and no costs");
    if (request.selection.statistic != STAT_DEFAULT)
        die("stacks shows every rank, so --stat does not apply. --rank chooses some");
    AUTO(standings_free) struct standings standings;
    struct error error;
    if (!standings_of(&standings, request.profile, &request.selection, request.shows_internals,
                      &error))
        die("%s: %s", request.source, error.message);
    view_stacks(&request.output, &standings, request.choice.limit, request.shows_internals);
    view_request_warn(&request, &standings.texts);
    return 0;
}

static const struct option_group stacks_options = {
    "Print",
    (const struct option[]){
        {"rows", 'n', "N", "at most N groups (12); 0 is all, with every frame"},
        {"internals", 0, NULL, "show the insides of MPI and libc, and libraries' idle threads"},
        {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
        {0},
    }};

const struct command command_stacks = {
    .name = "stacks",
    .usage = "[options] PROFILE",
    .summary = "Where is every rank now, or where was it when it died?",
    .description = "Groups the threads of a running or killed job by equal stacks, the odd ones "
                   "first, and says how long they have been there. It reads what the run has "
                   "recorded, and neither stops nor signals the job.",
    .example = "nestprof stacks job.nprof.d\n"
               "nestprof stacks job.nprof --rank 17 --internals",
    .groups = {&data_options, &stacks_options},
    .least_operands = 1,
    .run = run_stacks,
};
