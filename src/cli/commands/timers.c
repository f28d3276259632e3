#include "cli/commands/view_request.h"
#include "views/tables/timers_view.h"

static void make_passes(const struct profile *profile) {
    struct selection everything = {0};
    struct error error;
    struct timer_table table;
    struct timer_options options = {.threshold = USUAL_TIMER_THRESHOLD};
    if (timer_table_build(&table, profile, everything, options, &error))
        timer_table_free(&table);
}

static int run_timers(const struct arguments *arguments) {
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    bool whole = request.output.format == FORMAT_CSV || request.choice.match;
    struct timer_options options = {
        .threshold = option_percent(arguments, "threshold", whole ? 0 : USUAL_TIMER_THRESHOLD),
        .functions = option_given(arguments, "functions")};
    request.choice.whole_branches = true;
    AUTO(timer_table_free) struct timer_table table;
    struct error error;
    if (!timer_table_build(&table, request.profile, request.selection, options, &error))
        die("%s: %s", request.source, error.message);
    view_request_choose(&request, &table.listing);
    view_timers(&request.output, &table);
    view_request_warn(&request, &table.listing);
    return 0;
}

static const struct option_group timer_options = {
    "Options", (const struct option[]){
                   {"functions", 0, NULL, "list the sampled functions in each timer's own time"},
                   {0},
               }};

const struct command command_timers = {
    .name = "timers",
    .usage = "[options] PROFILE...",
    .summary = "The nested timer table, with calls, rates and spread over ranks",
    .description = "Every level adds up: `self` is a timer's time outside its children, and "
                   "`other` gathers the children under 0.01% of the run, except in CSV and with "
                   "--match, which keeps what is inside a match.",
    .example = "nestprof timers solver.nprof\n"
               "nestprof timers solver.nprof --functions --threshold 1",
    .groups = {&timer_options, &data_options, &row_options, &output_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_timers,
};
