#include "cli/commands/view_request.h"
#include "views/tables/messages_view.h"

enum {
    USUAL_ROWS = 20
};

static void messages_passes(const struct profile *profile) {
    AUTO(lateness_free) struct lateness lateness;
    lateness_of(&lateness, profile, &(struct selection){0});
}

static int run_messages(const struct arguments *arguments) {
    AUTO(view_request_close) struct view_request request = view_request_open(arguments, USUAL_ROWS);
    view_request_refuse_metric(&request, NULL, "messages shows counts, bytes and waits together");
    if (request.selection.statistic != STAT_DEFAULT)
        die("messages gives sums of messages and means of waits, so --stat does not apply. --rank "
            "shows one rank");
    AUTO(traffic_free) struct traffic traffic;
    struct error error;
    if (!traffic_of(&traffic, request.profile, &request.selection, request.choice.limit, &error))
        die("%s: %s", request.source, error.message);
    AUTO(lateness_free) struct lateness lateness;
    lateness_of(&lateness, request.profile, &request.selection);
    lateness_name_work(&lateness, MOST_ORIGINS);
    view_messages(&request.output, &traffic, &lateness, request.choice.limit);
    view_request_warn(&request, &traffic.texts);
    return 0;
}

static const struct option_group print_options = {
    "Print", (const struct option[]){
                 {"rows", 'n', "N", "at most N rows in each table; 0 is all"},
                 {"format", 0, "FORMAT", "text (default), csv, json or markdown"},
                 {0},
             }};

const struct command command_messages = {
    .name = "messages",
    .usage = "[options] PROFILE...",
    .summary = "Who talks to whom, and who waits for whom?",
    .description =
        "Gives the point-to-point messages and bytes from each rank to each other, "
        "numbered as in MPI_COMM_WORLD, and their sizes. Collectives and one-sided "
        "calls are not in the pairs. Then splits the time in MPI into waiting for a late "
        "rank and moving data, and says for whom each rank waits, where, and what that "
        "rank was doing. --rank chooses the ranks that send and wait.",
    .example = "nestprof run -o job.nprof mpirun -n 8 ./solver\n"
               "nestprof messages job.nprof",
    .groups = {&data_options, &print_options},
    .least_operands = 1,
    .run = run_messages,
    .passes = messages_passes,
};
