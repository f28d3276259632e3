#include "names/mpi_calls.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

// A name goes by the first row that it starts with.
static const struct {
    const char *start;
    struct mpi_call call;
} calls[] = {
    {"Alltoallv", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Alltoallw", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Allgather", {WAITS_FOR_ALL, SPREAD_FROM_ALL}},
    {"All", {WAITS_FOR_ALL, SPREAD_BY_STEPS}},
    {"Barrier", {WAITS_FOR_ALL, SPREAD_TO_ONE}},
    {"Reduce_scatter", {WAITS_FOR_ALL, SPREAD_BY_STEPS}},
    {"Gather", {WAITS_FOR_SOME, SPREAD_FROM_ALL}},
    {"Bcast", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Scatter", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Reduce", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Scan", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Exscan", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Neighbor", {WAITS_FOR_SOME, SPREAD_BY_STEPS}},
    {"Put", {WAITS_FOR_NONE, SPREAD_BY_STEPS}},
    {"Get", {WAITS_FOR_NONE, SPREAD_BY_STEPS}},
    {"Accumulate", {WAITS_FOR_NONE, SPREAD_BY_STEPS}},
    {"Start", {WAITS_FOR_NONE, SPREAD_BY_STEPS}},
    {"Send", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Ssend", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Recv", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Probe", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Mprobe", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Wait", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Win_fence", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Win_wait", {WAITS_FOR_SOME, SPREAD_TO_ONE}},
    {"Test", {WAITS_BY_POLLING, SPREAD_TO_ONE}},
    {"Iprobe", {WAITS_BY_POLLING, SPREAD_TO_ONE}},
    {"Improbe", {WAITS_BY_POLLING, SPREAD_TO_ONE}},
};

static const struct mpi_call *find(const char *routine) {
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (!strncasecmp(routine, calls[i].start, strlen(calls[i].start)))
            return &calls[i].call;
    return NULL;
}

struct mpi_call mpi_call_named(const char *name) {
    if (!text_starts_with(name, "MPI_") || strstr(name, "_init"))
        return (struct mpi_call){0};
    const char *routine = name + strlen("MPI_");
    const struct mpi_call *call = find(routine);
    if (call)
        return *call;
    // The twin that gives a request moves the same data, and leaves the waiting to another call.
    call = *routine == 'I' || *routine == 'R' ? find(routine + 1) : NULL;
    return (struct mpi_call){WAITS_FOR_NONE, call ? call->spread : SPREAD_TO_ONE};
}
