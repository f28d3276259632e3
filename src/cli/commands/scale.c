#include "cli/commands/compared_runs.h"
#include "views/page/comparison_pages.h"
#include "views/pictures/scaling_plot.h"
#include "views/tables/scale_view.h"

enum {
    USUAL_ROWS = 10
};

static int run_scale(const struct arguments *arguments) {
    if (option_given(arguments, "as-ranks"))
        die("each profile is one run here. Join a run's files first: nestprof convert --as-ranks "
            "--to nprof");
    bool as_page = output_is(arguments, "html"), as_plot = output_is(arguments, "svg");
    AUTO(view_request_close)
    struct view_request request = view_request_options(arguments, as_page ? 0 : USUAL_ROWS);
    if (!as_page && !as_plot)
        follow_output_name(&request, arguments);
    AUTO(runs_close) struct runs runs = {0};
    AUTO(scaling_free) struct scaling scaling;
    struct error error;
    runs_open(&runs, arguments, arguments->operands.items, arguments->operands.count);
    if (!scaling_of(&scaling, runs.list.items, runs.list.count, &request.selection,
                    option_given(arguments, "weak"), &error))
        die("%s", error.message);
    if ((as_page || as_plot) && is_of_heap(scaling.listing.meaning))
        die("the plots are of times. Leave out -o or --metric");
    view_request_choose(&request, &scaling.listing);
    struct output_file file = redirect_output(&request, arguments);
    const char *title = scaling.weak ? "Weak scaling" : "Strong scaling";
    if (as_page)
        write_scaling_page(file.stream, title, &scaling);
    else if (as_plot)
        write_scaling_svg(file.stream, title, &scaling);
    else
        view_scaling(&request.output, &scaling);
    commit_output(&file);
    view_request_warn(&request, &scaling.listing);
    return 0;
}

static const struct option_group scale_options = {
    "Options",
    (const struct option[]){
        {"weak", 0, NULL, "the problem grows with the ranks, so the ideal time is constant"},
        {"output", 'o', "FILE", "write there; FILE.html and FILE.svg have plots"},
        {0},
    }};

const struct command command_scale = {
    .name = "scale",
    .usage = "[options] PROFILE...",
    .summary = "What does not scale?",
    .description =
        "Give one profile for each number of ranks or threads, in any order. Rows are ranked by "
        "the seconds that they lose against ideal scaling, and waiting is charged to what is "
        "waited for. Record with --label size=N to see throughput too.",
    .example = "nestprof scale n1.nprof n2.nprof n4.nprof\n"
               "nestprof scale --weak n*.nprof -o scaling.html",
    .groups = {&scale_options, &data_options, &row_options, &output_options},
    .least_operands = 2,
    .run = run_scale,
};
