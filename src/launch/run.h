// One run of a program: recorded by our sampler, or by another profiler.
#ifndef NESTPROF_LAUNCH_RUN_H
#define NESTPROF_LAUNCH_RUN_H

#include "launch/job/job.h"
#include "launch/tools/tool.h"
#include "model/profile.h"

struct run_settings {
    const char **command; // ends with NULL
    const char *output;   // NULL for the default
    long rate;            // in Hz
    double delay;         // seconds from the start of the run, in which nothing is sampled
    bool wall_clock, paused, no_sample, no_waits, no_python, no_heap, no_mpi, no_petsc;
    bool no_annotations;
    char *events;        // names, joined by commas; or NULL
    struct words labels; // each KEY=VALUE
    enum tool tool;
    struct words tool_options;
    const char *outer_directory; // of a tool's run outside mpirun, when this is one of its ranks
    void (*report)(const struct profile *profile, const char *path); // NULL for a quiet run
};

struct launched_run {
    const struct run_settings *settings;
    struct inheritance inheritance;
    struct launch_record record;
    char *program;
    struct destination destination;
    struct child_outcome outcome;
    bool in_job; // as one of several ranks that have no outer run
    struct job_place place;
    const char *const *launcher; // mpirun in the command, whose ranks a tool is to record
    char *tool_folder;           // where the tool of this rank writes
};

struct launched_run run_new(const struct run_settings *settings); // borrows them; see child_prepare
bool run_claim_destination(struct launched_run *run, struct error *error);
bool run_remove_directory(const struct launched_run *run, struct error *error);
void run_free(struct launched_run *run);

// These return 0 once the program has ended, or the exit status with which to give up. The first
// may instead become the program, as ranks other than 0 do.
int run_sampled(struct launched_run *run, struct error *error);
int run_with_tool(struct launched_run *run, struct error *error);

// What follows either: wait for other ranks, pack, report and tidy up. Failures are only notices,
// since the exit status is the program's.
void run_conclude_sampled(struct launched_run *run);
void run_conclude_with_tool(struct launched_run *run);

#endif
