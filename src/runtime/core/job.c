#include "runtime/core/job.h"

#include "layout/job_environment.h"
#include "runtime/core/arena.h"
#include "runtime/core/lock.h"
#include "runtime/core/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>

_Static_assert((int)JOB_UNKNOWN == (int)ARENA_UNSET, "a place is stored as it is");

static struct job_place place = {.rank = JOB_UNKNOWN, .size = JOB_UNKNOWN};
static bool in_launcher, spawned;
static uint32_t host_cores;

static bool executable_is_launcher(void) {
    char path[PATH_MAX] = "";
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    return job_is_launcher(path[0] ? path : program_invocation_name);
}

// The host's, not this process's: launchers bind each rank to a few. sysconf may go by the binding.
static uint32_t count_cores(void) {
    char list[1024]; // such as "0-3,8,10-11"
    kernel_read_file("/sys/devices/system/cpu/online", list, sizeof list);
    uint32_t count = 0;
    for (char *next = list; *next >= '0' && *next <= '9'; next += *next == ',') {
        unsigned long first = strtoul(next, &next, 10);
        unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : first;
        count += (uint32_t)(last - first + 1);
    }
    return count;
}

// Needs the lock.
static void record_affinity(void) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return;
    uint32_t first = 0;
    while (!CPU_ISSET(first, &cores))
        first++;
    LIVE_SET(arena->first_core, first);
    LIVE_SET(arena->allowed_cores, (uint32_t)CPU_COUNT(&cores));
}

// These are what MPI_Comm_get_parent goes by, in Open MPI and in MPICH's family.
static bool has_parent_job(void) {
    return job_variable(environ, "OMPI_PARENT_PORT") || job_number(environ, "PMI_SPAWNED") > 0;
}

void job_start(void) {
    in_launcher = executable_is_launcher();
    if (in_launcher || !job_find_place(environ, &place))
        return;
    host_cores = count_cores();
    spawned = has_parent_job();
}

void job_record_cores(void) {
    if (!arena->host_cores && arena->threads_started > 1)
        LIVE_SET(arena->host_cores, host_cores = host_cores ?: count_cores());
}

bool job_in_launcher(void) {
    return in_launcher;
}

void job_describe(struct arena_header *header) {
    header->rank = place.rank;
    header->job_size = place.size;
    header->job_key = place.key;
    header->host_cores = host_cores;
    header->flags |= (in_launcher ? ARENA_LAUNCHER : 0) | (spawned ? ARENA_SPAWNED : 0);
}

void job_set_place(int rank, int size) {
    // Tasks that each start an MPI of their own, as under `srun --mpi=none`, keep their numbers.
    if (size > 1 || (place.rank <= 0 && place.size <= 1)) {
        place.rank = rank;
        place.size = size;
    }
    host_cores = host_cores ? host_cores : count_cores();
    signal_bits mask = lock_enter();
    LIVE_SET(arena->job_size, place.size);
    LIVE_SET(arena->rank, place.rank);
    LIVE_SET(arena->host_cores, host_cores);
    record_affinity();
    lock_leave(mask);
}
