#include "analysis/listings/calls.h"
#include "cli/commands/view_request.h"
#include "views/tables/listing_views.h"

enum {
    USUAL_ROWS = 40
};

static int run_callers(const struct arguments *arguments) {
    struct error error;
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, USUAL_ROWS);
    if (!option_given(arguments, "by"))
        request.selection.grouping = BY_CALLER;
    AUTO(query_close) struct query query = view_request_query(&request);
    AUTO(listing_free) struct listing listing;
    if (!list_callers(&query, request.pattern, &listing, &error))
        die("%s: %s", request.source, error.message);
    view_request_choose(&request, &listing);
    view_callers(&request.output, &listing);
    view_request_warn(&request, &listing);
    return 0;
}

const struct command command_callers = {
    .name = "callers",
    .usage = "[options] PROFILE... REGEX",
    .summary = "Who calls this, and what does it call?",
    .description = "Under each match come its callers and then its callees, each with the cost "
                   "that goes through that call.",
    .example = "nestprof callers solver.nprof '^malloc$'",
    .groups = {&data_options, &row_options, &output_options},
    .least_operands = 2,
    .ends_with_pattern = true,
    .run = run_callers,
};
