// What the profile of an MPI job lacks, or has besides its own ranks.
#include "analysis/diagnose/diagnosis.h"

void find_absent_ranks(struct inquiry *inquiry) {
    const struct note *note = inquiry->note;
    const char *subject = text_of(inquiry->profile, note->subject);
    if (note->detail == ABSENT_SOME)
        add_finding(inquiry, "The profile has %.0f of the job's %.0f ranks. Missing: %s.",
                    note->figures[RANKS_PRESENT], note->figures[RANKS_EXPECTED], subject)
            ->advice = "Each rank must run under nestprof, and see the same run directory.";
    else if (note->detail == ABSENT_QUEUED)
        add_finding(inquiry, "This is the profile of sbatch, which only queues a job.")->advice =
            "Put `nestprof run` inside the job's script.";
    else if (note->detail == ABSENT_ALL)
        add_finding(
            inquiry,
            "A launcher ran, but no rank of its job is recorded. Unless it started none, the "
            "ranks do not see the run directory or did not get nestprof's environment, which "
            "srun drops under --export=NONE, its own or sbatch's.")
            ->advice = "Give srun --export=ALL, or put `nestprof run` after the launcher, just "
                       "before the program.";
    else if (note->detail == ABSENT_SPAWNED)
        add_finding(
            inquiry,
            "The program called %s, but the ranks that it spawned are missing from the profile.",
            subject)
            ->advice = "To record them, put `nestprof run` before mpirun, not after it.";
}

void find_spawned_ranks(struct inquiry *inquiry) {
    add_finding(inquiry, "MPI_Comm_spawn started %s, numbered here after the job's own.",
                text_of(inquiry->profile, inquiry->note->subject))
        ->advice =
        "Means and balance are over all ranks, however long each lived; --rank chooses some.";
}

void find_static_mpi(struct inquiry *inquiry) {
    add_finding(inquiry, "There are samples but no MPI counts: MPI is statically linked into the "
                         "program, where its calls cannot be intercepted.")
        ->advice = "Link with the shared MPI library to count them.";
}
