/* Calls the whole API in the floating-point environment that the arguments choose, and aborts if
 * a call changes it: harm_floats traps|flags ROUNDING. It does no arithmetic of its own. */
#define _GNU_SOURCE
#include "scenario.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <nestprof.h>

#ifdef __aarch64__
#define CONTROLS() __builtin_aarch64_get_fpcr()
#define TRAP_DENORMAL_OPERANDS() __builtin_aarch64_set_fpcr(CONTROLS() | 1U << 15)
#else
#include <xmmintrin.h>
#define CONTROLS() _mm_getcsr()
#define TRAP_DENORMAL_OPERANDS() _MM_SET_EXCEPTION_MASK(0)
#endif

static unsigned environment;

#define UNCHANGED(call)                                                                            \
    do {                                                                                           \
        call;                                                                                      \
        CHECK(CONTROLS() == environment && !fetestexcept(FE_ALL_EXCEPT));                          \
    } while (0)

static void use_amounts(void) {
    static const double odd[] = {NAN,      __builtin_nans(""), INFINITY, -INFINITY, DBL_MAX,
                                 -DBL_MAX, DBL_TRUE_MIN,       -0.0,     1e39,      0.1};
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) {
        UNCHANGED(nestprof_add_flops(odd[i]));
        UNCHANGED(nestprof_count("odd", odd[i]));
    }
    /* Rounded to nearest, neither of the small ones changes the sum. */
    UNCHANGED(nestprof_count("rounded", 0x1p50));
    for (int i = 0; i < 100; i++) {
        UNCHANGED(nestprof_count("rounded", 0.01));
        UNCHANGED(nestprof_count("rounded", -0.01));
    }
}

static void *use_everything(void *unused) {
    nestprof_timer handle;
    UNCHANGED(nestprof_stage_push("stage"));
    UNCHANGED(nestprof_begin("name"));
    UNCHANGED(handle = nestprof_register("handle"));
    UNCHANGED(nestprof_enter(handle));
    UNCHANGED(nestprof_label("key", "value"));
    UNCHANGED(nestprof_stop());
    UNCHANGED(nestprof_start());
    UNCHANGED(nestprof_leave(handle));
    UNCHANGED(nestprof_end("name"));
    UNCHANGED(nestprof_end("never begun"));
    UNCHANGED(nestprof_stage_pop());
    UNCHANGED(for (int step = 0; step < 20000000; step++) __asm__ volatile(""));
    return unused;
}

int main(int argc, char **argv) {
    static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    CHECK(argc == 3 && !fetestexcept(FE_ALL_EXCEPT));
    fesetround(roundings[argv[2][0] - '0']);
    if (!strcmp(argv[1], "traps")) {
        feenableexcept(FE_ALL_EXCEPT);
        TRAP_DENORMAL_OPERANDS();
    }
    environment = CONTROLS();
    UNCHANGED(NESTPROF_BEGIN("all"));
    use_everything(NULL);
    use_amounts();
    UNCHANGED(pthread_join(start_thread(use_everything), NULL));
    pid_t child;
    UNCHANGED(child = fork());
    if (child == 0)
        exit(use_everything(NULL) != NULL);
    await_success(child);
    UNCHANGED(execl("/no/such/program", "none", NULL));
    UNCHANGED(NESTPROF_END("all"));
    puts("finished");
    return 0;
}
