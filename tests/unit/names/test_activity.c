#include "base/vector.h"
#include "names/activity.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct example {
    const char *name;
    enum activity activity;
    bool plumbing;
};

static void expect(struct role role, const struct example *example) {
    if (role.activity != example->activity || role.plumbing != example->plumbing)
        fail_msg("%s has activity %d, and plumbing %d", example->name, role.activity,
                 role.plumbing);
}

static void functions_have_their_roles(void **state) {
    (void)state;
    static const struct example examples[] = {
        {"", ACTIVITY_WORK, false},
        {"MPI_Send", ACTIVITY_MPI, false},
        {"PMPI_Send", ACTIVITY_MPI, false},
        {"pmpi_send__", ACTIVITY_MPI, false},
        {"mpi_setup", ACTIVITY_WORK, false},
        {"MPI_Init_thread", ACTIVITY_SETUP, false},
        {"ompi_mpi_finalize", ACTIVITY_SETUP, false},
        {"mpi_finalize_", ACTIVITY_SETUP, false},
        {"initialise", ACTIVITY_WORK, false},
        {"sched_yield", ACTIVITY_YIELDING, false},
        {"VecNormalize", ACTIVITY_MEETING, false},
        {"__GI___libc_malloc", ACTIVITY_ALLOCATING, false},
        {"posix_memalign@@GLIBC_2.2.5", ACTIVITY_ALLOCATING, false},
        {"operator new[]", ACTIVITY_ALLOCATING, false},
        {"malloc_grid", ACTIVITY_WORK, false},
        {"std::sort", ACTIVITY_WORK, true},
        {"exp@plt", ACTIVITY_WORK, true},
        {"libblas.so+0x1f0", ACTIVITY_WORK, true},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        expect(role_of_function(examples[i].name), &examples[i]);
}

static void libraries_have_their_roles(void **state) {
    (void)state;
    static const struct example examples[] = {
        {"libc.so.6", ACTIVITY_WORK, true},
        {"libm-2.28.so", ACTIVITY_WORK, true},
        {"ld-linux-x86-64.so.2", ACTIVITY_WORK, true},
        {"libmesh.so", ACTIVITY_WORK, false},
        {"libgomp.so.1", ACTIVITY_THREADS, true},
        {"libgomp-a34b3233.so.1", ACTIVITY_THREADS, true},
        {"libiomp5.so", ACTIVITY_THREADS, true},
        {"libompl.so", ACTIVITY_WORK, false},
        {NULL, ACTIVITY_WORK, false},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        expect(role_of_library(examples[i].name), &examples[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_have_their_roles),
                                       cmocka_unit_test(libraries_have_their_roles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
