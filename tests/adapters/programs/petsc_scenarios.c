// petsc_scenarios NAME: uses PETSc's log in one awkward way. Flops are powers of two, so that a sum
// tells which of them it holds. Also built as a plugin, whose main is called after dlopen.
#include <petscvec.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) ((call) ? exit(3) : (void)0)
#define BEGIN(event) CHECK(PetscLogEventBegin(event, 0, 0, 0, 0))
#define END(event) CHECK(PetscLogEventEnd(event, 0, 0, 0, 0))
#define FLOPS(count) CHECK(PetscLogFlops((count) / PETSC_FLOPS_PER_OP))

static PetscLogEvent a, b;
static PetscLogStage stage;

static void start(const char *first, const char *second) {
    PetscClassId class_id;
    CHECK(PetscInitializeNoArguments());
    CHECK(PetscClassIdRegister("Test", &class_id));
    CHECK(PetscLogEventRegister(first, class_id, &a));
    CHECK(PetscLogEventRegister(second, class_id, &b));
    CHECK(PetscLogStageRegister("stage  ", &stage));
}

static void call(PetscLogEvent event, double flops) {
    BEGIN(event);
    FLOPS(flops);
    END(event);
}

static void nested(void) {
    FLOPS(1);
    CHECK(PetscLogStagePush(stage));
    FLOPS(2);
    BEGIN(a);
    FLOPS(4);
    call(b, 8);
    FLOPS(16);
    END(a);
    CHECK(PetscLogStagePop());
    FLOPS(32);
}

static void crossed(void) {
    BEGIN(a);
    FLOPS(1);
    BEGIN(b);
    FLOPS(2);
    END(a);
    FLOPS(4);
    END(b);
}

static void across_stage(void) {
    BEGIN(a);
    CHECK(PetscLogStagePush(stage));
    FLOPS(1);
    END(a);
    BEGIN(b);
    FLOPS(2);
    CHECK(PetscLogStagePop());
    FLOPS(4);
    END(b);
}

static void recursive(void) {
    BEGIN(a);
    FLOPS(1);
    call(a, 2);
    BEGIN(b);
    call(a, 4);
    END(b);
    END(a);
}

static void deactivated(void) {
    CHECK(PetscLogEventDeactivate(a));
    call(a, 1);
    CHECK(PetscLogEventActivate(a));
    call(a, 2);
    CHECK(PetscLogEventDeactivatePush(b));
    call(b, 4);
    CHECK(PetscLogEventDeactivatePop(b));
    call(b, 8);
}

static void stray_end(void) {
    END(b);
    call(a, 1);
}

static __attribute__((noinline)) void begin_far_down(void) {
    volatile char room[4096];
    room[0] = 0;
    BEGIN(a);
    (void)room[0];
}

static void exits(void) {
    begin_far_down();
    call(b, 1);
    FLOPS(2);
    CHECK(MPI_Finalize());
    exit(0);
}

// The new numbers of events must not keep their old names.
static void twice(void) {
    call(a, 4);
    CHECK(PetscFinalize());
    start("b", "a");
    call(a, 8);
}

static void late_log(void) {
    PetscBool active;
    PetscEventPerfInfo info;
    call(a, 1);
    CHECK(PetscLogIsActive(&active));
    if (!active)
        CHECK(PetscLogDefaultBegin());
    call(a, 2);
    CHECK(PetscLogEventGetPerfInfo(0, a, &info));
    printf("active %d, calls %d\n", (int)active, info.count);
}

static void objects(void) {
    BEGIN(a);
    for (int i = 0; i < 3; i++) {
        Vec vector;
        CHECK(VecCreate(PETSC_COMM_SELF, &vector));
        CHECK(VecDestroy(&vector));
    }
    END(a);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"nested", nested},           {"crossed", crossed},     {"across_stage", across_stage},
        {"recursive", recursive},     {"exits", exits},         {"twice", twice},
        {"deactivated", deactivated}, {"stray_end", stray_end}, {"late_log", late_log},
        {"objects", objects},
    };
    CHECK(MPI_Init(&argc, &argv));
    start("a", "b   ");
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (argc > 1 && !strcmp(argv[1], scenarios[i].name))
            scenarios[i].run();
    CHECK(PetscFinalize());
    return MPI_Finalize();
}
