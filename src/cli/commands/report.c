#include "cli/commands/report.h"

#include "base/text.h"
#include "cli/commands/view_request.h"
#include "cli/console/terminal.h"
#include "views/tables/report_view.h"

static bool show(const struct view_request *request, bool limit_given, struct error *error) {
    struct findings findings;
    if (!findings_of(request->profile, &request->selection, &findings, error))
        return false;
    bool chosen = choose_rows(&findings.hottest, &request->choice, error);
    const struct row_choice *choice = &request->choice;
    struct report_options options = {.source = request->source,
                                     .rows_chosen = limit_given || choice->match || choice->where};
    if (chosen)
        view_report(&request->output, &findings, &options);
    if (chosen && request->output.format == FORMAT_CSV)
        view_request_warn(request, &findings.hottest);
    findings_free(&findings);
    return chosen;
}

void print_report(const struct profile *profile, const char *path) {
    struct view_request request = {.profile = (struct profile *)profile,
                                   .output = output_to(stderr),
                                   .source = text_shell_path(path)};
    struct error error;
    if (!show(&request, false, &error))
        say("%s: %s", path, error.message);
    free(request.source);
}

static void make_passes(const struct profile *profile) {
    struct selection everything = {0};
    struct error error;
    struct findings findings;
    if (findings_of(profile, &everything, &findings, &error))
        findings_free(&findings);
}

static int run_report(const struct arguments *arguments) {
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, 0);
    struct error error;
    if (!show(&request, option_given(arguments, "rows"), &error))
        die("%s: %s", request.source, error.message);
    return 0;
}

const struct command command_report = {
    .name = "report",
    .usage = "[options] PROFILE...",
    .summary = "What should I look at first?",
    .description = "One screen: where the wall time goes, up to three things to change with the "
                   "seconds that each could save, the hot spots, and a command to try next. "
                   "`nestprof run` ends with it.",
    .example = "nestprof report solver.nprof",
    .groups = {&data_options, &row_options, &output_options},
    .least_operands = 1,
    .passes = make_passes,
    .shows_counters = true,
    .run = run_report,
};
