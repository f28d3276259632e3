#include "cli/commands/view_request.h"
#include "views/tables/threads_view.h"

enum {
    USUAL_ROWS = 12
};

static void make_passes(const struct profile *profile) {
    struct error error;
    AUTO(thread_use_free) struct thread_use use;
    thread_use_of(&use, profile, &(struct selection){0}, &error);
}

static int run_threads(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request = view_request_open(arguments, USUAL_ROWS);
    view_request_refuse_metric(&request, "wall", "threads divides up the metric `wall`");
    view_request_need_mean(
        &request,
        "threads shows means over ranks, so --stat does not apply. --rank shows one rank");
    if (request.selection.grouping != BY_FUNCTION)
        die("threads lists regions, sections and locks, so --by does not apply. `top --by thread` "
            "lists the threads");
    AUTO(thread_use_free) struct thread_use use;
    struct error error;
    if (!thread_use_of(&use, request.profile, &request.selection, &error))
        die("%s: %s", request.source, error.message);
    view_threads(&request.output, &use, request.choice.limit);
    view_request_warn(&request, &use.texts);
    return 0;
}

static const struct option_group thread_options = {
    "Options", (const struct option[]){
                   {"rows", 'n', "N", "show N regions and sections, and N locks (12); 0 shows all"},
                   {0},
               }};

const struct command command_threads = {
    .name = "threads",
    .usage = "[options] PROFILE...",
    .summary = "Do the threads pay off?",
    .description = "Lists the parallel regions, the serial sections and the contended locks. What "
                   "each has lost is the wall time that even work, or no waiting, would save. "
                   "Times are means over ranks.",
    .example = "OMP_NUM_THREADS=4 nestprof run -o job.nprof ./solver\n"
               "nestprof threads job.nprof",
    .groups = {&thread_options, &data_options, &output_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_threads,
};
