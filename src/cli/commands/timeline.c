#include "cli/commands/view_request.h"
#include "views/tables/timeline_view.h"

enum {
    USUAL_ROWS = 6
};

static void make_passes(const struct profile *profile) {
    struct error error;
    struct selection all = {0};
    AUTO(course_close) struct course course;
    if (!course_open(&course, profile, &all, &error))
        return;
    struct changes changes = changes_of(&course);
    changes_free(&changes);
}

static int run_timeline(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request = view_request_open(arguments, USUAL_ROWS);
    view_request_refuse_metric(&request, "wall", "timeline divides up the metric `wall`");
    view_request_need_mean(
        &request,
        "timeline shows means over ranks, so --stat does not apply. --rank shows one rank");
    if (request.selection.grouping != BY_FUNCTION)
        die("timeline charts activities and functions, so --by does not apply. `top --by` takes "
            "--from and --until");
    AUTO(course_close) struct course course;
    struct error error;
    if (!course_open(&course, request.profile, &request.selection, &error))
        die("%s: %s", request.source, error.message);
    AUTO(changes_free) struct changes changes = changes_of(&course);
    view_timeline(&request.output, &course, &changes, request.choice.limit);
    view_request_warn(&request, &course.texts);
    return 0;
}

static const struct option_group timeline_options = {
    "Options", (const struct option[]){
                   {"rows", 'n', "N", "show N functions (6); 0 shows all the leading ones"},
                   {0},
               }};

const struct command command_timeline = {
    .name = "timeline",
    .usage = "[options] PROFILE...",
    .summary = "What changed during the run?",
    .description = "Charts the budget, the leading functions and the memory over time, and names "
                   "phases, sudden changes and slow drifts. Times are means over ranks.",
    .example = "nestprof timeline job.nprof\n"
               "nestprof timeline --rank 17 --format csv job.nprof",
    .groups = {&timeline_options, &data_options, &output_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_timeline,
};
