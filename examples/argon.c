/* Molecular dynamics of liquid argon, in Lennard-Jones units.
 *
 * One would expect the forces to cost most. The profile shows that finding neighbours does, since
 * it looks at every pair on every step. Set STEPS_PER_SEARCH to 10 and profile again. */
#include <math.h>
#include <stdio.h>

enum {
    SIDE = 10,
    ATOMS = SIDE * SIDE * SIDE,
    STEPS = 400,
    STEPS_PER_SEARCH = 1
};
enum {
    MAX_PAIRS = ATOMS * (ATOMS - 1) / 2
};

static const double BOX = 1.08 * SIDE;
static const double CUTOFF = 2.5;
static const double SKIN = 0.4; /* how much nearer two atoms may come between searches */
static const double TIME_STEP = 0.004;

static double position[ATOMS][3], velocity[ATOMS][3], force[ATOMS][3];
static int pairs[MAX_PAIRS][2], pair_count;

/* The vector to atom i from the nearest periodic image of atom j, and its length squared. */
static inline double separation(int i, int j, double vector[3]) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        double delta = position[i][axis] - position[j][axis];
        vector[axis] = delta - BOX * (int)(delta * (2 / BOX));
        squared += vector[axis] * vector[axis];
    }
    return squared;
}

/* A cubic lattice, with velocities scattered enough to melt it. */
static void place_atoms(void) {
    for (int i = 0; i < ATOMS; i++) {
        const int cell[3] = {i % SIDE, i / SIDE % SIDE, i / (SIDE * SIDE)};
        for (int axis = 0; axis < 3; axis++) {
            position[i][axis] = cell[axis] * BOX / SIDE;
            velocity[i][axis] = 1.5 * sin((double)i * i + axis);
        }
    }
}

static void find_neighbours(void) {
    pair_count = 0;
    for (int i = 0; i < ATOMS; i++) {
        for (int j = 0; j < i; j++) {
            double vector[3];
            if (separation(i, j, vector) < (CUTOFF + SKIN) * (CUTOFF + SKIN)) {
                pairs[pair_count][0] = i;
                pairs[pair_count++][1] = j;
            }
        }
    }
}

/* Adds to `force`, and returns the potential energy. */
static double compute_forces(void) {
    double energy = 0;
    for (int pair = 0; pair < pair_count; pair++) {
        int i = pairs[pair][0], j = pairs[pair][1];
        double vector[3];
        double r2 = separation(i, j, vector);
        if (r2 > CUTOFF * CUTOFF)
            continue;
        double inverse_r6 = 1 / (r2 * r2 * r2);
        double strength = 24 * inverse_r6 * (2 * inverse_r6 - 1) / r2;
        energy += 4 * inverse_r6 * (inverse_r6 - 1);
        for (int axis = 0; axis < 3; axis++) {
            force[i][axis] += strength * vector[axis];
            force[j][axis] -= strength * vector[axis];
        }
    }
    return energy;
}

/* One leapfrog step. Uses up `force`, and returns the kinetic energy. */
static double move_atoms(void) {
    double energy = 0;
    for (int i = 0; i < ATOMS; i++) {
        for (int axis = 0; axis < 3; axis++) {
            velocity[i][axis] += TIME_STEP * force[i][axis];
            position[i][axis] += TIME_STEP * velocity[i][axis];
            position[i][axis] -= BOX * floor(position[i][axis] / BOX);
            force[i][axis] = 0;
            energy += velocity[i][axis] * velocity[i][axis] / 2;
        }
    }
    return energy;
}

int main(void) {
    place_atoms();
    for (int step = 0; step < STEPS; step++) {
        if (step % STEPS_PER_SEARCH == 0)
            find_neighbours();
        double potential = compute_forces();
        double kinetic = move_atoms();
        if ((step + 1) % 100 == 0)
            printf("step %4d   temperature %.3f   energy per atom %.3f\n", step + 1,
                   2 * kinetic / (3 * ATOMS), (potential + kinetic) / ATOMS);
    }
    return 0;
}
