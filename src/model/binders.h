// The facts of a run that tell what may have bound it to some of a host's cores.
#ifndef NESTPROF_MODEL_BINDERS_H
#define NESTPROF_MODEL_BINDERS_H

#define FACT_LAUNCHER "launcher"             // that started `nestprof run`: one of those below
#define FACT_THREAD_BINDING "thread-binding" // OpenMP's settings, as NAME=VALUE with blanks between

#define LAUNCHER_OPEN_MPI "Open MPI"
#define LAUNCHER_HYDRA "Hydra"
#define LAUNCHER_INTEL_MPI "Intel MPI"
#define LAUNCHER_SRUN "srun"

#endif
