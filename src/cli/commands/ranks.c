#include "analysis/diagnose/diagnoses.h"
#include "cli/commands/view_request.h"
#include "views/tables/ranks_view.h"

enum {
    USUAL_RANKS = 16
};

static void make_passes(const struct profile *profile) {
    struct selection everything = {0};
    struct error error;
    struct balance balance;
    if (balance_of(&balance, profile, &everything, &error))
        balance_free(&balance);
}

static int run_ranks(const struct arguments *arguments) {
    AUTO(view_request_close)
    struct view_request request = view_request_open(arguments, USUAL_RANKS);
    AUTO(balance_free) struct balance balance;
    struct error error;
    if (!balance_of(&balance, request.profile, &request.selection, &error))
        die("%s: %s", request.source, error.message);
    diagnose_balance(&balance);
    view_ranks(&request.output, &balance, request.choice.limit);
    view_request_warn(&request, &balance.texts);
    return 0;
}

static const struct option_group rank_options = {
    "Options",
    (const struct option[]){
        {"rows", 'n', "N", "with more than N ranks (16), show their distribution; 0 lists all"},
        {0},
    }};

const struct command command_ranks = {
    .name = "ranks",
    .usage = "[options] PROFILE...",
    .summary = "Which rank is late, why, and what does it cost?",
    .description = "Useful time is the time outside MPI, between MPI_Init and MPI_Finalize. The "
                   "late rank has the most of it, and the causes are where it works more than the "
                   "mean rank: never where the others wait.",
    .example = "mpirun -n 4 nestprof run -o job.nprof ./solver\n"
               "nestprof ranks job.nprof",
    .groups = {&rank_options, &data_options, &output_options},
    .least_operands = 1,
    .passes = make_passes,
    .run = run_ranks,
};
