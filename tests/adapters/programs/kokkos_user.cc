// Regions, kernels and sections. Prints its results and the number of Kokkos's global fences.
#include "burn.h"

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstring>

static int fences;

void Kokkos::fence() {
    fences++;
}

extern "C" __attribute__((noinline)) double in_kernel() {
    return burn(0.1);
}

namespace grid {
struct Fill {
    void operator()(int) const {}
};
} // namespace grid

int main(int count, char **words) {
    namespace Profiling = Kokkos::Profiling;
    if (count > 1 && !strcmp(words[1], "own_callback"))
        Kokkos::Tools::Experimental::set_push_region_callback([](const char *name) { puts(name); });
    Kokkos::InitArguments arguments;
    if (count > 2)
        arguments.tool_lib = words[2];
    if (count > 1 && !strcmp(words[1], "in_code"))
        Kokkos::initialize(arguments);
    else
        Kokkos::initialize(count, words);
    bool burns = count > 1 && !strcmp(words[1], "burn");
    long sum = 0;
    Profiling::pushRegion("solve");
    for (int step = 0; step < 3; step++) {
        Kokkos::parallel_for("axpy", 1, [=](int) {
            if (burns)
                fprintf(stderr, "%f\n", in_kernel());
        });
        Kokkos::parallel_reduce(
            "dot", 10, [](int i, long &part) { part += i; }, sum);
    }
    Kokkos::parallel_scan("prefix", 10, [](int i, long &part, bool) { part += i; });
    Kokkos::parallel_for(1, grid::Fill());
    Profiling::popRegion();

    uint32_t section = 0;
    Profiling::createProfileSection("output", &section);
    Profiling::startSection(section);
    Profiling::markEvent("written");
    Profiling::stopSection(section);

    // As Kokkos announces a kernel on a GPU.
    namespace Tools = Kokkos::Tools::Experimental;
    uint64_t kernel = 0;
    Profiling::beginParallelFor("push", uint32_t(Tools::DeviceType::Cuda) << 24, &kernel);
    Profiling::endParallelFor(kernel);
    Kokkos::finalize();
    printf("sum %ld, fences %d\n", sum, fences);
}
