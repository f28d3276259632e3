// Each function runs once inlined and once through a pointer.
#include "burn.h"

#define INLINED inline __attribute__((always_inline))

namespace physics {
template <typename Real> struct Stepper {
    INLINED double operator()(int) const {
        return burn(0.05);
    }
};
} // namespace physics

namespace {
INLINED double hidden(long) {
    return burn(0.05);
}
} // namespace

int main() {
    using Stepper = physics::Stepper<float>;
    double (Stepper::*volatile method)(int) const = &Stepper::operator();
    double (*volatile function)(long) = hidden;
    Stepper stepper;
    return stepper(1) + (stepper.*method)(1) + hidden(1) + function(1) < 0;
}
