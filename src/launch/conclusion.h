// What `run` does once its program has ended: wait for other ranks, pack, report and tidy up.
#ifndef NESTPROF_LAUNCH_CONCLUSION_H
#define NESTPROF_LAUNCH_CONCLUSION_H

#include "cli/options/options.h"
#include "launch/job/job.h"

struct run {
    const struct arguments *arguments;
    struct inheritance inheritance;
    struct launch_record record;
    char *program, *library;
    bool unfit; // the program cannot load the library
    struct destination destination;
    struct child_outcome outcome;
    bool in_job; // as one of several ranks
    struct job_place place;
};

// No failure here changes the exit status, which is the program's.
void run_conclude(struct run *run);

bool run_remove_directory(const struct run *run, struct error *error);

#endif
