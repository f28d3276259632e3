// The implicit 3-D heat equation in PETSc, with two stages and two events of its own.
// No event covers source_term. Options: -n points per side, -steps, and -modes for its cost.
#include <petscdmda.h>
#include <petscksp.h>

static PetscErrorCode assemble(DM da, Mat A, PetscInt n) {
    DMDALocalInfo g;
    PetscCall(DMDAGetLocalInfo(da, &g));
    for (PetscInt k = g.zs; k < g.zs + g.zm; k++)
        for (PetscInt j = g.ys; j < g.ys + g.ym; j++)
            for (PetscInt i = g.xs; i < g.xs + g.xm; i++) {
                MatStencil r = {k, j, i, 0}, c[7] = {r};
                PetscScalar v[7] = {6.01};
                PetscInt m = 1;
                for (int d = 0; d < 6; d++) {
                    MatStencil s = r;
                    PetscInt *p = d / 2 == 0 ? &s.i : d / 2 == 1 ? &s.j : &s.k;
                    *p += d % 2 ? 1 : -1;
                    if (*p >= 0 && *p < n) {
                        c[m] = s;
                        v[m++] = -1;
                    }
                }
                PetscCall(MatSetValuesStencil(A, 1, &r, m, c, v, INSERT_VALUES));
            }
    PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY);
}

static __attribute__((noinline)) PetscErrorCode source_term(Vec b, PetscInt step, PetscInt modes) {
    PetscScalar *a;
    PetscInt lo, hi;
    PetscCall(VecGetOwnershipRange(b, &lo, &hi));
    PetscCall(VecGetArray(b, &a));
    for (PetscInt i = lo; i < hi; i++)
        for (PetscInt m = 1; m <= modes; m++)
            a[i - lo] += exp(-.1 * m) * (1 + sin(1e-3 * m * i + step));
    return VecRestoreArray(b, &a);
}

static PetscErrorCode diagnostics(Vec u, VecScatter sc, Vec all, PetscReal *median) {
    PetscScalar *a;
    PetscInt n;
    PetscCall(VecScatterBegin(sc, u, all, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(sc, u, all, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecGetLocalSize(all, &n));
    PetscCall(VecGetArray(all, &a));
    if (n) {
        PetscCall(PetscSortReal(n, a));
        *median = a[n / 2];
    }
    return VecRestoreArray(all, &a);
}

int main(int argc, char **argv) {
    DM da;
    Mat A;
    Vec u, b, all;
    KSP ksp;
    VecScatter sc;
    PetscReal median = 0;
    PetscInt n = 32, steps = 6, modes = 30;
    PetscLogStage setup, loop;
    PetscLogEvent evA, evD;
    PetscClassId id;
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &n, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-steps", &steps, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-modes", &modes, NULL));
    PetscCall(PetscClassIdRegister("Heat", &id));
    PetscCall(PetscLogEventRegister("Assemble", id, &evA));
    PetscCall(PetscLogEventRegister("Diagnostics", id, &evD));
    PetscCall(PetscLogStageRegister("Setup", &setup));
    PetscCall(PetscLogStageRegister("Time loop", &loop));
    PetscCall(PetscLogStagePush(setup));
    PetscCall(DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE,
                           DMDA_STENCIL_STAR, n, n, n, PETSC_DECIDE, PETSC_DECIDE, PETSC_DECIDE, 1,
                           1, NULL, NULL, NULL, &da));
    PetscCall(DMSetUp(da));
    PetscCall(DMCreateMatrix(da, &A));
    PetscCall(DMCreateGlobalVector(da, &u));
    PetscCall(VecDuplicate(u, &b));
    PetscCall(VecScatterCreateToZero(u, &sc, &all));
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetType(ksp, KSPCG));
    PetscCall(KSPSetOperators(ksp, A, A));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(PetscLogStagePop());
    PetscCall(PetscLogStagePush(loop));
    for (PetscInt s = 0; s < steps; s++) {
        if (!s) {
            PetscCall(PetscLogEventBegin(evA, 0, 0, 0, 0));
            PetscCall(assemble(da, A, n));
            PetscCall(PetscLogEventEnd(evA, 0, 0, 0, 0));
        }
        PetscCall(VecAXPBY(b, .01, 0, u));
        PetscCall(source_term(b, s, modes));
        PetscCall(KSPSolve(ksp, b, u));
        PetscCall(PetscLogEventBegin(evD, 0, 0, 0, 0));
        PetscCall(diagnostics(u, sc, all, &median));
        PetscCall(PetscLogEventEnd(evD, 0, 0, 0, 0));
    }
    PetscCall(PetscLogStagePop());
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "median %g\n", (double)median));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(MatDestroy(&A));
    PetscCall(VecScatterDestroy(&sc));
    PetscCall(VecDestroy(&u));
    PetscCall(VecDestroy(&b));
    PetscCall(VecDestroy(&all));
    PetscCall(DMDestroy(&da));
    return PetscFinalize();
}
