// Spends its time in the body of an OpenMP region.
#include "burn.h"

namespace physics {
__attribute__((noinline)) void solve(int threads) {
#pragma omp parallel num_threads(threads)
    burn(0.05);
}
} // namespace physics

int main() {
    physics::solve(2);
}
