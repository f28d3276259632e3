#include "analysis/tree.h"
#include "analysis/outline.h"
#include "cli/view_request.h"
#include "views/listing_views.h"

#define USUAL_THRESHOLD 0.005

static int run_tree(const struct arguments *arguments) {
    struct tree_options options = {.inverted = option_given(arguments, "inverted"),
                                   .threshold =
                                       option_percent(arguments, "threshold", USUAL_THRESHOLD)};
    struct view_request request = view_request_open(arguments, arguments->operands.count, 0);
    struct query query;
    struct listing listing;
    view_request_query(&request, &query);
    list_tree(&query, options, &listing);
    view_request_choose(&request, &listing);
    bool folds = !options.inverted && options.threshold > 0;
    view_tree(&request.output, &listing, folds ? trunk_length(&listing) : 0);
    view_request_warn(&request, &listing);
    listing_free(&listing);
    query_close(&query);
    view_request_close(&request);
    return 0;
}

static const struct option_group tree_options = {
    "Options", (const struct option[]){
                   {"inverted", 0, NULL, "start where the cost is, and lead to the callers"},
                   {0},
               }};

const struct command command_tree = {
    .name = "tree",
    .usage = "[options] PROFILE...",
    .summary = "Through which call paths does the cost come?",
    .description = "Branches under 0.5% are gathered as `other`, and the trunk that every path "
                   "shares is folded into one line; --threshold 0 shows both. A chosen row keeps "
                   "the rows above it.",
    .example = "nestprof tree solver.nprof --under time_step\n"
               "nestprof tree solver.nprof --inverted --threshold 2",
    .groups = {&tree_options, &data_options, &row_options, &output_options},
    .least_operands = 1,
    .run = run_tree,
};
