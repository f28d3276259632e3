#include "analysis/engine/mix.h"
#include "cli/commands/source_request.h"
#include "cli/commands/view_request.h"
#include "views/tables/lines_view.h"

enum {
    USUAL_FUNCTIONS = 10
};

static int run_lines(const struct arguments *arguments) {
    struct error error;
    struct source_options options = read_source_options(arguments);
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, USUAL_FUNCTIONS);
    AUTO(query_close) struct query query = view_request_query(&request);
    AUTO(annotation_free) struct annotation annotation;
    if (!annotate_matches(&annotation, &query, request.pattern, request.choice.limit, &error))
        die("%s: %s", request.source, error.message);
    annotation_add_text(&annotation, request.profile, &options);
    if (request.output.shows_mix)
        warn_of_unknown_mix(&annotation.listing);
    view_lines(&request.output, &annotation);
    view_request_warn(&request, &annotation.listing);
    VECTOR_FREE(options.folders.paths);
    return 0;
}

static const struct option_group print_options = {
    "Print", (const struct option[]){
                 {"rows", 'n', "N", "at most N functions; 0 is all"},
                 {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
                 {0},
             }};

const struct command command_lines = {
    .name = "lines",
    .usage = "[options] PROFILE... REGEX",
    .summary = "Which source lines of this function cost the most?",
    .description = "Shows the source of each matching function, with self and total for each line. "
                   "The code must have been built with -g.",
    .example = "nestprof lines solver.nprof '^assemble$'",
    .groups = {&source_text_options, &data_options, &mix_options, &print_options},
    .least_operands = 2,
    .ends_with_pattern = true,
    .run = run_lines,
};
