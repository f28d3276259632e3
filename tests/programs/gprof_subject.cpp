// Known counts of calls for gprof: a cycle, a recursion, overloads and a name with spaces.
static volatile double sum;

#define SPIN(steps)                                                                                \
    for (long step = 0; step < (steps); step++)                                                    \
    sum = sum + 1

template <class A, class B> struct Pair {
    void operator()(unsigned long steps) const {
        SPIN((long)steps);
    }
};

void leaf(int steps) {
    SPIN(steps);
}

void leaf(double steps) {
    SPIN((long)steps);
}

void odd(int depth);

void even(int depth) {
    leaf(2000000);
    if (depth)
        odd(depth - 1);
}

void odd(int depth) {
    SPIN(2000000);
    even(depth - 1);
}

int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main() {
    even(6);
    fibonacci(10);
    leaf(1e7);
    Pair<int, long>()(10000000);
#ifdef REBUILT
    leaf(1);
#endif
}
