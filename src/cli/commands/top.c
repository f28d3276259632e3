#include "analysis/listings/top.h"
#include "analysis/engine/mix.h"
#include "analysis/listings/emptiness.h"
#include "analysis/listings/ratios.h"
#include "cli/commands/view_request.h"
#include "cli/commands/watch.h"
#include "views/tables/listing_views.h"

enum {
    USUAL_ROWS = 20
};

static const struct option_group watch_options = {
    "Follow a running job",
    (const struct option[]){
        {"watch", 0, NULL, "show the last interval, again and again until the run ends"},
        {"interval", 0, "SECONDS", "between refreshes (default 2)"},
        {0},
    }};

static void show_top(const struct view_request *request) {
    struct selection folded;
    AUTO(query_close) struct query query = view_request_folded_query(request, &folded);
    AUTO(listing_free) struct listing listing;
    list_top_with_mix(&query, &listing);
    add_ratios(&query, &listing);
    add_stage_means(&query, &listing);
    struct error error;
    if (!need_rows(&query, &listing, &error))
        die("%s: %s", request->source, error.message);
    view_request_choose(request, &listing);
    if (request->output.format == FORMAT_JSON)
        use_stated_total(&query, &listing);
    if (request->output.shows_mix)
        warn_of_unknown_mix(&listing);
    view_top(&request->output, &listing);
    view_request_warn(request, &listing);
}

static void make_passes(const struct profile *profile) {
    struct selection everything = {.folding = FOLD_INTERNALS};
    struct error error;
    AUTO(query_close) struct query query;
    struct listing listing;
    if (!query_open(&query, profile, &everything, &error))
        return;
    list_top_with_mix(&query, &listing);
    listing_free(&listing);
}

static int run_top(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request;
    if (option_given(arguments, "watch")) {
        request = view_request_options(arguments, USUAL_ROWS);
        watch_run(arguments, &request, show_top);
    } else if (option_given(arguments, "interval")) {
        die("--interval needs --watch");
    } else {
        request = view_request_open(arguments, USUAL_ROWS);
        show_top(&request);
    }
    return 0;
}

const struct command command_top = {
    .name = "top",
    .usage = "[options] PROFILE...",
    .summary = "Which functions or timers cost most?",
    .description = "A recorded run shows CPU time; --metric wall includes waiting. Self is a "
                   "function's own cost; total includes what it calls, and counts "
                   "recursion once. Running % adds up self along the whole ranking.",
    .example = "nestprof top solver.nprof\n"
               "nestprof top solver.nprof --where 'total > 2% and self > 0' --sort total\n"
               "nestprof top solver.nprof --watch",
    .groups = {&data_options, &row_options, &output_options, &folding_options, &mix_options,
               &watch_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_top,
};
