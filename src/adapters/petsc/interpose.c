// The functions of PETSc that the shim stands in for. Each returns PETSc's error code, or 0 in a
// program that found the name by a weak reference and has no PETSc. PetscInitialize is not among
// them, because Fortran programs do not call it.
#include "adapters/petsc/hooks.h"
#include "adapters/petsc/library.h"
#include "adapters/petsc/log.h"

// Declares `callee`, for the function that it is used in.
#define FIND_CALLEE()                                                                              \
    static void *linked;                                                                           \
    struct callee callee = library_callee(__func__, &linked, __builtin_return_address(0))

#define FORWARD(name, ...)                                                                         \
    (callee.function ? ((__typeof__(name) *)callee.function)(__VA_ARGS__) : 0)

int PetscLogEventRegister(const char *name, int class_id, int *event) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogEventRegister, name, class_id, event);
    if (!error && callee.recorded) {
        log_name_event(*event, name);
        hooks_attach();
    }
    return error;
}

int PetscLogEventDeactivatePush(int event) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogEventDeactivatePush, event);
    if (!error && callee.recorded)
        log_mute(event);
    return error;
}

int PetscLogEventDeactivatePop(int event) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogEventDeactivatePop, event);
    if (!error && callee.recorded)
        log_unmute(event);
    return error;
}

int PetscLogStageRegister(const char *name, int *stage) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogStageRegister, name, stage);
    if (!error && callee.recorded)
        log_name_stage(*stage, name);
    return error;
}

int PetscLogStagePush(int stage) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogStagePush, stage);
    if (!error && callee.recorded) {
        hooks_attach();
        log_push_stage(stage);
    }
    return error;
}

int PetscLogStagePop(void) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogStagePop, );
    if (!error && callee.recorded)
        log_pop_stage();
    return error;
}

int PetscLogSet(event_hook *begin, event_hook *end) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogSet, begin, end);
    if (!error && callee.recorded)
        hooks_follow_program();
    return error;
}

// Programs start PETSc's log only if it is not active yet. Where we correct the answer, PetscBool
// is an enum.
int PetscLogIsActive(int *active) {
    FIND_CALLEE();
    int error = FORWARD(PetscLogIsActive, active);
    if (!error && callee.recorded && hooks_fake_activity())
        *active = 0;
    return error;
}

int PetscFinalize(void) {
    FIND_CALLEE();
    if (callee.recorded)
        log_close();
    int error = FORWARD(PetscFinalize, );
    if (callee.recorded) {
        log_close();
        hooks_detach();
    }
    return error;
}
