#include "analysis/listings/tree.h"
#include "analysis/engine/abilities.h"
#include "analysis/listings/outline.h"
#include "cli/commands/view_request.h"
#include "views/tables/listing_views.h"

#define USUAL_THRESHOLD 0.005

static int run_tree(const struct arguments *arguments) {
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    bool whole = request.output.format == FORMAT_CSV;
    struct tree_options options = {
        .inverted = option_given(arguments, "inverted"),
        .threshold = option_percent(arguments, "threshold", whole ? 0 : USUAL_THRESHOLD)};
    bool folds = options.threshold > 0 && request.output.format == FORMAT_TEXT;
    options.fold_recursion = folds;
    request.selection.show_states = !options.inverted;
    struct selection folded;
    AUTO(query_close) struct query query = view_request_folded_query(&request, &folded);
    AUTO(listing_free) struct listing listing;
    struct error error;
    if (!need_paths(&query, &error))
        die("%s: %s", request.source, error.message);
    list_tree(&query, options, &listing);
    if (request.choice.match && tree_has_gathered(&listing))
        VECTOR_PUSH(
            listing.warnings,
            listing_text(&listing,
                         "--match does not look into branches under %g%%; --threshold 0 does.",
                         100 * listing.threshold));
    bool has_trunk = folds && !options.inverted && !request.choice.match && !request.choice.where;
    if (has_trunk && request.choice.limit)
        request.choice.limit += trunk_length(&listing, &request.selection);
    view_request_choose(&request, &listing);
    view_tree(&request.output, &listing,
              has_trunk ? trunk_length(&listing, &request.selection) : 0);
    view_request_warn(&request, &listing);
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
    .description =
        "Branches under 0.5% are gathered as `other`, and text folds direct recursion and the "
        "trunk that every path shares; --threshold 0 shows everything, as CSV does. A chosen row "
        "keeps "
        "the rows above it.",
    .example = "nestprof tree solver.nprof --under time_step\n"
               "nestprof tree solver.nprof --inverted --threshold 2",
    .groups = {&tree_options, &data_options, &row_options, &output_options, &folding_options},
    .least_operands = 1,
    .run = run_tree,
};
