// Starts a run without a launcher, when NESTPROF_OUTPUT asks for one.
#ifndef NESTPROF_RUNTIME_LIFE_OWN_RUN_H
#define NESTPROF_RUNTIME_LIFE_OWN_RUN_H

// Makes the run directory, and sets the variables that a launcher would, so that children join the
// run. Does nothing inside another run. Not signal safe.
void own_run_start(void);

#endif
