#include "cli/commands/view_request.h"
#include "views/tables/info_view.h"

static int run_info(const struct arguments *arguments) {
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    AUTO(findings_free) struct findings findings;
    struct error error;
    if (!findings_of(request.profile, &request.selection, &findings, &error))
        die("%s: %s", request.source, error.message);
    view_info(&request.output, &findings);
    return 0;
}

const struct command command_info = {
    .name = "info",
    .usage = "[options] PROFILE...",
    .summary = "What is this file, and can I trust it?",
    .example = "nestprof info solver.nprof",
    .groups = {&data_options, &output_options},
    .least_operands = 1,
    .shows_counters = true,
    .run = run_info,
};
