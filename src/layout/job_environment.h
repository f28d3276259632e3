// What MPI launchers tell the processes that they start. Both the runtime and `nestprof run` go by
// this, so that they agree on who is a rank of which job. Needs libc alone; may change errno.
#ifndef NESTPROF_LAYOUT_JOB_ENVIRONMENT_H
#define NESTPROF_LAYOUT_JOB_ENVIRONMENT_H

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
};

struct job_place {
    int rank;
    int size;     // JOB_UNKNOWN when the launcher does not tell
    uint64_t key; // the same on all ranks and hosts, and another for another job; 0 when unknown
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
static inline long job_parent_of(long pid) {
    char status[256];
    job_read_process(pid, "stat", status, sizeof status);
    const char *name_end = strrchr(status, ')');
    return name_end && strlen(name_end) > strlen(") S ")
               ? strtol(name_end + strlen(") S "), NULL, 10)
               : 0;
}

// Hydra exports no name for its job, but every proxy is told where mpiexec listens.
static inline uint64_t job_hydra_key(void) {
    long pid = getppid();
    for (int level = 0; level < JOB_MAX_ANCESTORS && pid > 0; level++, pid = job_parent_of(pid)) {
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

// A batch script and an interactive shell have SLURM_PROCID too, but are no tasks of a real step.
static inline bool job_is_slurm_task(char *const *variables) {
    return job_number(variables, "SLURM_STEP_ID") != JOB_UNKNOWN &&
           !job_variable(variables, "SLURM_PTY_PORT");
}

// The innermost launcher comes first: mpirun inside a Slurm step has its own job.
static inline uint64_t job_key(char *const *variables) {
    uint64_t key = job_hash(0, job_variable(variables, "PMIX_NAMESPACE"));
    // Open MPI 4's namespace has only 16 bits that vary. This key is random for each mpirun.
    if (key)
        return job_hash(key, job_variable(variables, "OMPI_MCA_orte_precondition_transports"));
    if (job_variable(variables, "PMI_RANK") || job_variable(variables, "PMI_ID"))
        key = job_hydra_key();
    static const char *const names[] = {"PALS_APID", "MPIRUN_ID", "PMI_KVSNAME", "FLUX_JOB_ID"};
    for (size_t i = 0; !key && i < sizeof names / sizeof *names; i++)
        key = job_hash(0, job_variable(variables, names[i]));
    if (key || !job_is_slurm_task(variables))
        return key;
    key = job_hash(0, job_variable(variables, "SLURM_JOB_ID"));
    key = job_hash(key, job_variable(variables, "SLURM_RESTART_COUNT"));
    return job_hash(key, job_variable(variables, "SLURM_STEP_ID"));
}

// Whether the calling process, which has these variables, is a rank or a rank's descendant.
static inline bool job_find_place(char *const *variables, struct job_place *place) {
    static const struct {
        const char *rank, *size;
    } launchers[] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
        {"PMI_RANK", "PMI_SIZE"},
        {"PALS_RANKID", "PMI_SIZE"},
        {"PMIX_RANK", "PMIX_SIZE"},
    };
    int rank = JOB_UNKNOWN, size = JOB_UNKNOWN;
    for (size_t i = 0; rank == JOB_UNKNOWN && i < sizeof launchers / sizeof *launchers; i++) {
        rank = job_number(variables, launchers[i].rank);
        size = rank == JOB_UNKNOWN ? JOB_UNKNOWN : job_number(variables, launchers[i].size);
    }
    int task = job_is_slurm_task(variables) ? job_number(variables, "SLURM_PROCID") : JOB_UNKNOWN;
    if (rank == JOB_UNKNOWN)
        rank = task;
    if (rank == JOB_UNKNOWN)
        return false;
    if (size == JOB_UNKNOWN && rank == task)
        size = job_number(variables, "SLURM_STEP_NUM_TASKS");
    *place = (struct job_place){
        .rank = rank, .size = size > rank ? size : JOB_UNKNOWN, .key = job_key(variables)};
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
