// Prints the nanoseconds of an empty range in each round, for the form that the argument names.
#include <chrono>
#include <cstdio>
#include <impl/Kokkos_Profiling.hpp>
#include <nvtx3/nvToolsExt.h>
#include <string>

namespace Kokkos {
void initialize(int &count, char **words);
}

template <typename Range> static void measure(Range range) {
    const int rounds = 301, ranges = 2000;
    for (int round = 0; round < rounds; round++) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < ranges; i++)
            range();
        std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start;
        printf("%f\n", spent.count() / ranges);
    }
}

int main(int count, char **words) {
    const std::string form = words[1], name = "compute_forces";
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t event = {};
    event.version = NVTX_VERSION;
    event.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    event.messageType = NVTX_MESSAGE_TYPE_ASCII;
    event.message.ascii = name.c_str();
    if (form == "registered") {
        event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        event.message.registered = nvtxDomainRegisterStringA(domain, name.c_str());
    }
    Kokkos::initialize(count, words);
    uint64_t kernel = 0;
    if (form == "region")
        measure([&] { Kokkos::Tools::pushRegion(name), Kokkos::Tools::popRegion(); });
    else if (form == "kernel")
        measure([&] {
            Kokkos::Tools::beginParallelFor(name, 0, &kernel);
            Kokkos::Tools::endParallelFor(kernel);
        });
    else if (form == "push")
        measure([&] { nvtxRangePushA(name.c_str()), nvtxRangePop(); });
    else if (form == "start")
        measure([&] { nvtxRangeEnd(nvtxRangeStartA(name.c_str())); });
    else
        measure([&] { nvtxDomainRangePushEx(domain, &event), nvtxDomainRangePop(domain); });
}
