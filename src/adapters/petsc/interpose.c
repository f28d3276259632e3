// The functions of PETSc that the shim stands in front of. Each returns PETSc's error code.
// PetscInitialize is not among them, because Fortran programs do not call it.
#include "adapters/petsc/hooks.h"
#include "adapters/petsc/library.h"
#include "adapters/petsc/log.h"
#include "adapters/redirect/arrivals.h"
#include "adapters/redirect/redirect.h"
#include "nestprof.h"

#define EACH_WRAPPER(X)                                                                            \
    X(PetscLogEventRegister)                                                                       \
    X(PetscLogEventDeactivatePush)                                                                 \
    X(PetscLogEventDeactivatePop)                                                                  \
    X(PetscLogStageRegister)                                                                       \
    X(PetscLogStagePush)                                                                           \
    X(PetscLogStagePop)                                                                            \
    X(PetscLogSet)                                                                                 \
    X(PetscLogIsActive)                                                                            \
    X(PetscFinalize)

#define DECLARE(name) static struct redirect redirect_##name;
#define LIST(name) redirect_list(&wrappers, &redirect_##name, #name, name);
#define NEXT(name) ((__typeof__(name) *)redirect_##name.next)

EACH_WRAPPER(DECLARE)

static bool is_recorded(void) {
    return nestprof_may_record && library_hold(redirect_PetscFinalize.next);
}

static int PetscLogEventRegister(const char *name, int class_id, int *event) {
    int error = NEXT(PetscLogEventRegister)(name, class_id, event);
    if (!error && is_recorded()) {
        log_name_event(*event, name);
        hooks_attach();
    }
    return error;
}

static int PetscLogEventDeactivatePush(int event) {
    int error = NEXT(PetscLogEventDeactivatePush)(event);
    if (!error && is_recorded())
        log_mute(event);
    return error;
}

static int PetscLogEventDeactivatePop(int event) {
    int error = NEXT(PetscLogEventDeactivatePop)(event);
    if (!error && is_recorded())
        log_unmute(event);
    return error;
}

static int PetscLogStageRegister(const char *name, int *stage) {
    int error = NEXT(PetscLogStageRegister)(name, stage);
    if (!error && is_recorded())
        log_name_stage(*stage, name);
    return error;
}

static int PetscLogStagePush(int stage) {
    int error = NEXT(PetscLogStagePush)(stage);
    if (!error && is_recorded()) {
        hooks_attach();
        log_push_stage(stage);
    }
    return error;
}

static int PetscLogStagePop(void) {
    int error = NEXT(PetscLogStagePop)();
    if (!error && is_recorded())
        log_pop_stage();
    return error;
}

static int PetscLogSet(event_hook *begin, event_hook *end) {
    int error = NEXT(PetscLogSet)(begin, end);
    if (!error && is_recorded())
        hooks_follow_program();
    return error;
}

// Programs start PETSc's log only if it is not active yet. Where we correct the answer, PetscBool
// is an enum.
static int PetscLogIsActive(int *active) {
    int error = NEXT(PetscLogIsActive)(active);
    if (!error && is_recorded() && hooks_fake_activity())
        *active = 0;
    return error;
}

static int PetscFinalize(void) {
    if (is_recorded())
        log_close();
    int error = NEXT(PetscFinalize)();
    if (is_recorded()) {
        log_close();
        hooks_detach();
    }
    return error;
}

static bool wrap_definitions(const struct object *object, void *data) {
    (void)data;
    if (object->is_executable || !object_function(object, "PetscInitialize"))
        return true;
    static struct redirect *wrappers;
    if (!wrappers) {
        EACH_WRAPPER(LIST)
    }
    // If an earlier PETSc has this wrapper, it must have them all.
    ElfW(Sym) *symbol = object_function(object, "PetscFinalize");
    if (!symbol || !redirect_definition(&redirect_PetscFinalize, object, symbol))
        return true;
    for (struct redirect *wrapper = wrappers; wrapper; wrapper = wrapper->following)
        if ((symbol = object_function(object, wrapper->name)))
            redirect_definition(wrapper, object, symbol);
    redirect_bound_references(wrappers);
    return false;
}

void shim_objects_loaded(size_t first) {
    objects_visit(first, wrap_definitions, NULL);
}
