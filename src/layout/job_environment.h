// What MPI launchers tell the processes that they start. Both the runtime and `nestprof run` go by
// this, so that they agree on who is a rank of which job. Needs libc alone; may change errno.
#ifndef NESTPROF_LAYOUT_JOB_ENVIRONMENT_H
#define NESTPROF_LAYOUT_JOB_ENVIRONMENT_H

#include "layout/process_identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    JOB_UNKNOWN = -1,
    JOB_RUN_ID_SIZE = sizeof "job-0123456789abcdef",
    JOB_MAX_ANCESTORS = 32,
    JOB_MAX_NAMES = 5,
};

#define JOB_SLURM_NAMESPACE "slurm.pmix." // then JOB.STEP

struct job_place {
    int rank;
    int size;      // JOB_UNKNOWN when the launcher does not tell
    uint64_t key;  // the same on all ranks and hosts, and another for another job; 0 when unknown
    bool by_slurm; // is a task of srun, with no other launcher in between
};

static inline const char *job_variable(char *const *variables, const char *name) {
    size_t length = strlen(name);
    for (; variables && *variables; variables++)
        if (**variables == *name && strncmp(*variables, name, length) == 0 &&
            (*variables)[length] == '=')
            return *variables + length + 1;
    return NULL;
}

static inline int job_number(char *const *variables, const char *name) {
    const char *text = job_variable(variables, name);
    if (!text || *text < '0' || *text > '9')
        return JOB_UNKNOWN;
    char *rest;
    long number = strtol(text, &rest, 10);
    return *rest || number >= INT32_MAX ? JOB_UNKNOWN : (int)number;
}

// FNV-1a, with the terminator. A `hash` of 0 starts a new one, and no text leaves it as it is.
static inline uint64_t job_hash(uint64_t hash, const char *text) {
    if (!text)
        return hash;
    hash = hash ? hash : UINT64_C(0xcbf29ce484222325);
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

// Reads the start of a file under /proc/PID and terminates it. Returns its length.
static inline size_t job_read_process(long pid, const char *file, char *text, size_t capacity) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, capacity - 1);
    if (descriptor >= 0)
        close(descriptor);
    length = length < 0 ? 0 : length;
    text[length] = '\0';
    return (size_t)length;
}

// 0 when unknown.
static inline long job_process_field(long pid, enum process_field field) {
    char status[256];
    job_read_process(pid, "stat", status, sizeof status);
    return strtol(process_field(status, field), NULL, 10);
}

// MPICH's Hydra exports no name for its job, but every proxy is told where mpiexec listens.
static inline uint64_t job_hydra_key(void) {
    long pid = getppid();
    for (int level = 0; level < JOB_MAX_ANCESTORS && pid > 0;
         level++, pid = job_process_field(pid, PROCESS_PARENT)) {
        char line[2048];
        const char *end = line + job_read_process(pid, "cmdline", line, sizeof line);
        if (!strstr(line, "pmi_proxy"))
            continue;
        for (const char *word = line; word < end; word += strlen(word) + 1)
            if (strcmp(word, "--control-port") == 0 && word + strlen(word) < end)
                return job_hash(0, word + strlen(word) + 1);
    }
    return 0;
}

// Whether this process belongs to the interactive shell of salloc or `srun --pty`. Every step that
// is started from there inherits SLURM_PTY_PORT, but its tasks have no terminal. A program that
// `srun --pty` starts itself has one, but no shell has moved it out of the task's process group.
static inline bool job_in_slurm_shell(char *const *variables) {
    if (!job_variable(variables, "SLURM_PTY_PORT"))
        return false;
    int task = job_number(variables, "SLURM_TASK_PID");
    if (getpgrp() == task && job_number(variables, "SLURM_STEP_NUM_TASKS") > 1)
        return false;
    return job_process_field(getpid(), PROCESS_TERMINAL) ||
           job_process_field(task, PROCESS_TERMINAL);
}

// A batch script that was submitted from a step inherits all of that step's variables.
static inline bool job_in_batch_script(char *const *variables) {
    int task = job_number(variables, "SLURM_TASK_PID");
    char name[32] = "";
    if (task != JOB_UNKNOWN && job_number(variables, "SLURM_PROCID") == 0)
        job_read_process(task, "comm", name, sizeof name);
    return strcmp(name, "slurm_script\n") == 0;
}

// A batch script and an interactive shell have SLURM_PROCID too, but are no tasks of a real step.
static inline bool job_find_slurm_task(char *const *variables, struct job_place *place) {
    int rank = job_number(variables, "SLURM_PROCID");
    if (rank == JOB_UNKNOWN || job_number(variables, "SLURM_STEP_ID") == JOB_UNKNOWN ||
        job_in_slurm_shell(variables) || job_in_batch_script(variables))
        return false;
    uint64_t key = job_hash(0, job_variable(variables, "SLURM_JOB_ID"));
    key = job_hash(key, job_variable(variables, "SLURM_RESTART_COUNT"));
    *place = (struct job_place){.rank = rank,
                                .size = job_number(variables, "SLURM_STEP_NUM_TASKS"),
                                .key = job_hash(key, job_variable(variables, "SLURM_STEP_ID")),
                                .by_slurm = true};
    return true;
}

// Slurm's plugins set the variables of PMIx and PMI, and pass on those of the step from which srun
// was called. So these add nothing to Slurm's own, and may be another step's.
static inline bool job_pmix_is_slurms(char *const *variables) {
    const char *name = job_variable(variables, "PMIX_NAMESPACE");
    return name && strncmp(name, JOB_SLURM_NAMESPACE, strlen(JOB_SLURM_NAMESPACE)) == 0 &&
           job_variable(variables, "SLURM_JOB_ID");
}

static inline bool job_pmi_is_slurms(char *const *variables) {
    return job_variable(variables, "SLURM_JOB_ID") &&
           (job_variable(variables, "PMI_JOBID") || job_variable(variables, "SLURM_PTY_PORT") ||
            job_pmix_is_slurms(variables));
}

// On a Cray XC, srun sets aprun's variables too.
static inline bool job_alps_is_slurms(char *const *variables) {
    return job_variable(variables, "SLURM_STEP_ID");
}

// The variables by which a launcher other than srun tells a process its place.
struct job_launcher {
    const char *rank, *size;
    const char *sign;                          // must be set too, where others also set `rank`
    bool (*is_slurms)(char *const *variables); // for variables that Slurm also sets
    const char *names[JOB_MAX_NAMES];          // name the job together
    bool may_be_hydra;
};

// NULL when there is none. Launchers that are started by others come before those.
static inline const struct job_launcher *job_find_launcher(char *const *variables) {
    static const struct job_launcher launchers[] = {
        {.rank = "RANK",
         .size = "WORLD_SIZE",
         .sign = "TORCHELASTIC_RUN_ID",
         .names = {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_ADDR",
                   "MASTER_PORT"}},
        // Open MPI 4's namespace has only 16 bits that vary. The key is random for each mpirun.
        {.rank = "OMPI_COMM_WORLD_RANK",
         .size = "OMPI_COMM_WORLD_SIZE",
         .names = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
        {.rank = "MV2_COMM_WORLD_RANK",
         .size = "MV2_COMM_WORLD_SIZE",
         .names = {"MPIRUN_ID"},
         .may_be_hydra = true},
        {.rank = "PMI_ID", .names = {"I_MPI_HYDRA_UUID"}, .may_be_hydra = true},
        {.rank = "PMI_RANK",
         .size = "PMI_SIZE",
         .sign = "I_MPI_HYDRA_UUID",
         .names = {"I_MPI_HYDRA_UUID"}},
        {.rank = "PMI_RANK", .size = "PMI_SIZE", .sign = "MPI_LOCALRANKID", .may_be_hydra = true},
        {.rank = "FLUX_TASK_RANK", .size = "FLUX_JOB_SIZE", .names = {"FLUX_JOB_ID"}},
        {.rank = "PMI_RANK",
         .size = "PMI_SIZE",
         .is_slurms = job_pmi_is_slurms,
         .names = {"PMIX_NAMESPACE", "PALS_APID", "ALPS_APP_ID", "PMI_KVSNAME", "FLUX_JOB_ID"},
         .may_be_hydra = true},
        {.rank = "PALS_RANKID",
         .size = "PMI_SIZE",
         .is_slurms = job_pmi_is_slurms,
         .names = {"PALS_APID"}},
        {.rank = "PMIX_RANK",
         .size = "PMIX_SIZE",
         .is_slurms = job_pmix_is_slurms,
         .names = {"PMIX_NAMESPACE"}},
        {.rank = "ALPS_APP_PE", .is_slurms = job_alps_is_slurms, .names = {"ALPS_APP_ID"}},
    };
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        const struct job_launcher *launcher = &launchers[i];
        if (job_number(variables, launcher->rank) != JOB_UNKNOWN &&
            (!launcher->sign || job_variable(variables, launcher->sign)) &&
            !(launcher->is_slurms && launcher->is_slurms(variables)))
            return launcher;
    }
    return NULL;
}

static inline struct job_place job_place_under(const struct job_launcher *launcher,
                                               char *const *variables) {
    struct job_place place = {.rank = job_number(variables, launcher->rank),
                              .size = launcher->size ? job_number(variables, launcher->size)
                                                     : JOB_UNKNOWN};
    for (size_t i = 0; i < JOB_MAX_NAMES && launcher->names[i]; i++)
        place.key = job_hash(place.key, job_variable(variables, launcher->names[i]));
    if (!place.key && launcher->may_be_hydra)
        place.key = job_hydra_key();
    // A job without a name goes by the step that it runs in.
    struct job_place task;
    if (!place.key && job_find_slurm_task(variables, &task)) {
        place.key = task.key;
        if (launcher->size && place.size == JOB_UNKNOWN && place.rank == task.rank)
            place.size = task.size;
    }
    return place;
}

// Whether the calling process, which has these variables, is a rank or a rank's descendant.
static inline bool job_find_place(char *const *variables, struct job_place *place) {
    const struct job_launcher *launcher = job_find_launcher(variables);
    if (launcher)
        *place = job_place_under(launcher, variables);
    else if (!job_find_slurm_task(variables, place))
        return false;
    if (place->size <= place->rank)
        place->size = JOB_UNKNOWN;
    return true;
}

// The run id on which the ranks of a job agree without a word between them.
static inline void job_run_id(uint64_t key, char id[JOB_RUN_ID_SIZE]) {
    snprintf(id, JOB_RUN_ID_SIZE, "job-%016" PRIx64, key);
}

// Whether this executable starts or serves ranks, and is none itself. Distributions add suffixes,
// as in mpiexec.hydra and mpirun.openmpi.
static inline bool job_is_launcher(const char *path) {
    static const char *const names[] = {
        "aprun",
        "hydra_bstrap_proxy",
        "hydra_nameserver",
        "hydra_persist",
        "hydra_pmi_proxy",
        "jsrun",
        "mpiexec",
        "mpirun",
        "mpirun_rsh",
        "mpispawn",
        "ompi-server",
        "orted",
        "orterun",
        "oshrun",
        "palsd",
        "pmi_proxy",
        "prte",
        "prted",
        "prterun",
        "prun",
        "slurmstepd",
        "srun",
    };
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    size_t length = (size_t)(strchrnul(name, '.') - name);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length && strncmp(name, names[i], length) == 0)
            return true;
    return false;
}

#endif
