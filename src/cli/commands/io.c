#include "analysis/parallel/budget.h"
#include "cli/commands/view_request.h"
#include "views/tables/io_view.h"

enum {
    USUAL_ROWS = 20
};

static void make_passes(const struct profile *profile) {
    struct error error;
    AUTO(file_costs_free) struct file_costs costs;
    file_costs_of(&costs, profile, &(struct selection){0}, &error);
}

static void warn_of_scarce_cores(struct file_costs *costs, const struct view_request *request) {
    AUTO(budgets_free) struct budgets budgets = {0};
    if (costs->rows.count && budgets_of(&budgets, request->profile, &request->selection) &&
        budget_doubt(&budgets))
        VECTOR_PUSH(costs->texts.warnings, budget_doubt(&budgets));
}

static int run_io(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request = view_request_open(arguments, USUAL_ROWS);
    view_request_refuse_metric(&request, "wall",
                               "io shows the part of the metric `wall` that files take");
    AUTO(file_costs_free) struct file_costs costs;
    struct error error;
    if (!file_costs_of(&costs, request.profile, &request.selection, &error))
        die("%s: %s", request.source, error.message);
    warn_of_scarce_cores(&costs, &request);
    view_io(&request.output, &costs, request.choice.limit);
    view_request_warn(&request, &costs.texts);
    return 0;
}

static const struct option_group print_options = {
    "Print", (const struct option[]){
                 {"rows", 'n', "N", "at most N rows; 0 is all"},
                 {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
                 {0},
             }};

const struct command command_io = {
    .name = "io",
    .usage = "[options] PROFILE...",
    .summary = "Which files cost time, and who uses them?",
    .description = "Gives the time blocked on files, the system time in calls on them, and all of "
                   "MPI-IO, by file and by your function. Calls and bytes are shown only where "
                   "they are exact. Numbered files stand as one, unless --full-names is given.",
    .example = "nestprof run -o job.nprof ./solver\n"
               "nestprof io job.nprof",
    .groups = {&data_options, &print_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_io,
};
