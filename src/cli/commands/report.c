#include "cli/commands/report.h"

#include "base/text.h"
#include "cli/commands/view_request.h"
#include "cli/console/terminal.h"
#include "views/tables/report_view.h"

enum {
    HOT_SPOTS = 6
};

static bool show(const struct view_request *request, struct error *error) {
    struct findings findings;
    if (!findings_of(request->profile, &request->selection, &findings, error))
        return false;
    bool chosen = choose_rows(&findings.hottest, &request->choice, error);
    if (chosen)
        view_report(&request->output, &findings, request->source);
    if (chosen && request->output.format == FORMAT_CSV)
        view_request_warn(request, &findings.hottest);
    findings_free(&findings);
    return chosen;
}

void print_report(const struct profile *profile, const char *path) {
    struct view_request request = {.profile = (struct profile *)profile,
                                   .choice = {.limit = HOT_SPOTS},
                                   .output = output_to(stderr),
                                   .source = text_shell_path(path)};
    struct error error;
    if (!show(&request, &error))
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
    struct view_request request = view_request_open(arguments, HOT_SPOTS);
    struct error error;
    if (!show(&request, &error))
        die("%s: %s", request.source, error.message);
    return 0;
}

const struct command command_report = {
    .name = "report",
    .usage = "[options] PROFILE...",
    .summary = "What should I look at first?",
    .description = "One screen: the run's figures, where its time goes, its hot spots, warnings, "
                   "and a command to try next. `nestprof run` ends with it.",
    .example = "nestprof report solver.nprof",
    .groups = {&data_options, &row_options, &output_options},
    .least_operands = 1,
    .passes = make_passes,
    .shows_counters = true,
    .run = run_report,
};
