#include "views/pictures/flame.h"
#include "analysis/engine/abilities.h"
#include "analysis/listings/outline.h"
#include "analysis/listings/top.h"
#include "base/text.h"
#include "cli/commands/view_request.h"
#include "cli/options/output_name.h"

#include <math.h>

#define USUAL_THRESHOLD 0.002
#define TWIG 0.02
#define USUAL_WIDTH 1200
#define MOST_SEARCHED 2000 // functions that the file lists for its search

// Found in a coarser tree, so that neither a twig nor a second root keeps the trunk from folding.
static size_t trunk_of(const struct query *query, struct tree_options options) {
    AUTO(listing_free) struct listing coarse;
    options.threshold = fmax(options.threshold, TWIG);
    list_tree(query, options, &coarse);
    if (coarse.rows.count)
        coarse.total = coarse.rows.items[0].total;
    return trunk_length(&coarse, query->selection);
}

static int run_flame(const struct arguments *arguments) {
    const char *path = needed_output(arguments, "svg"), *title = option_value(arguments, "title");
    if (!name_suits(path, "svg",
                    "flame writes SVG: give -o FILE.svg. `rsvg-convert -f png FILE.svg` makes a "
                    "PNG of that, and `-f pdf` a PDF"))
        return EXIT_BAD_INPUT;
    struct flame_options options = {
        .title = title ? title : text_base_name(arguments->operands.items[0]),
        .tree = {.inverted = option_given(arguments, "inverted"),
                 .threshold = option_percent(arguments, "threshold", USUAL_THRESHOLD)},
        .width = (double)option_integer(arguments, "width", 500, 10000, USUAL_WIDTH)};
    bool folds = options.tree.fold_recursion = options.tree.threshold > 0;
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    request.selection.show_states = !options.tree.inverted;
    AUTO(query_close) struct query query = view_request_query(&request);
    struct error error;
    if (!need_paths(&query, &error))
        die("%s: %s", request.source, error.message);

    AUTO(listing_free) struct listing tree, functions;
    list_tree(&query, options.tree, &tree);
    list_top_over_stages(&query, &functions);
    options.palette = palette_for(&functions, false);
    choose_rows(&functions, &(struct row_choice){.sort = "total", .limit = MOST_SEARCHED}, &error);
    options.functions = &functions;
    if (folds && !options.tree.inverted)
        options.trunk = trunk_of(&query, options.tree);
    struct output_file file = open_output(path);
    write_flame(file.stream, &tree, &options);
    commit_output(&file);
    view_request_warn(&request, &tree);
    return 0;
}

static const struct option_group flame_options = {
    "Options", (const struct option[]){
                   {"output", 'o', "FILE", "the SVG to write"},
                   {"inverted", 0, NULL, "start where the cost is, and lead to the callers"},
                   {"title", 0, "TEXT", "the heading; by default the profile's name"},
                   {"width", 0, "PIXELS", "1200 by default; less gives larger letters in print"},
                   {0},
               }};

const struct command command_flame = {
    .name = "flame",
    .usage = "[options] PROFILE... -o FILE",
    .summary = "Draw a flame graph as one SVG file",
    .description = "In a browser, click a box to zoom and press / to search. Branches under 0.2% "
                   "are gathered as `other`, and the trunk and direct recursion are folded; "
                   "--threshold 0 shows everything.",
    .example = "nestprof flame solver.nprof -o flame.svg\n"
               "nestprof flame solver.nprof --inverted --threshold 1 -o callers.svg",
    .groups = {&flame_options, &data_options},
    .least_operands = 1,
    .run = run_flame,
};
