#include "base/output_file.h"
#include "cli/view_request.h"
#include "views/page/profile_page.h"

#include <math.h>

static int run_html(const struct arguments *arguments) {
    const char *path = option_value(arguments, "output");
    if (!path)
        die("html needs an output: -o FILE.html");
    struct page_options options = {.title = arguments->operands.items[0],
                                   .threshold = option_percent(arguments, "threshold", NAN)};
    struct view_request request = view_request_open(arguments, arguments->operands.count, 0);
    struct output_file file;
    struct error error;
    if (!output_file_open(&file, path, &error))
        die("%s", error.message);
    if (!write_profile_page(file.stream, request.profile, &request.selection, &options, &error)) {
        output_file_discard(&file);
        die("%s: %s", request.source, error.message);
    }
    if (!output_file_commit(&file, &error))
        die("%s", error.message);
    view_request_close(&request);
    return 0;
}

static const struct option_group html_options = {"Options",
                                                 (const struct option[]){
                                                     {"output", 'o', "FILE", "the page to write"},
                                                     {0},
                                                 }};

const struct command command_html = {
    .name = "html",
    .usage = "[options] PROFILE... -o FILE",
    .summary = "Write one page with every view, to open anywhere",
    .description = "The page needs no network and no server: copy it to your laptop and open it.",
    .example = "nestprof html solver.nprof -o solver.html",
    .groups = {&html_options, &data_options},
    .least_operands = 1,
    .run = run_html,
};
