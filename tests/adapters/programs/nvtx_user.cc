// NVTX's ranges, in the way that the argument names. NVTX_HEADER chooses the version.
#include "burn.h"

#include NVTX_HEADER
#include <cstdio>
#include <pthread.h>
#include <string>
#include <unistd.h>

extern "C" __attribute__((noinline)) double in_range() {
    return burn(0.2);
}

static nvtxEventAttributes_t event(nvtxMessageType_t type, const void *message) {
    nvtxEventAttributes_t made = {};
    made.version = NVTX_VERSION;
    made.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    made.messageType = type;
    made.message.ascii = static_cast<const char *>(message);
    return made;
}

static void forms() {
    auto ascii = event(NVTX_MESSAGE_TYPE_ASCII, "ex"), none = event(NVTX_MESSAGE_UNKNOWN, nullptr);
    auto wide = event(NVTX_MESSAGE_TYPE_UNICODE, L"wide ex");
    printf("level %d\n", nvtxRangePushA("outer"));
    nvtxRangePushW(L"größe€𝛼"), nvtxRangePop();
    nvtxRangePushEx(&ascii), nvtxRangePop();
    nvtxRangePushEx(&none), nvtxRangePop();
    nvtxRangeEnd(nvtxRangeStartA("started"));
    nvtxRangeEnd(nvtxRangeStartW(L"started"));
    nvtxRangeEnd(nvtxRangeStartEx(&wide));
    nvtxMarkA("mark");
    printf("level %d\n", nvtxRangePop());

    auto io = nvtxDomainCreateA("io"), net = nvtxDomainCreateW(L"net");
    auto read = event(NVTX_MESSAGE_TYPE_REGISTERED, nvtxDomainRegisterStringA(io, "read"));
    auto send = event(NVTX_MESSAGE_TYPE_REGISTERED, nvtxDomainRegisterStringW(net, L"send"));
    nvtxDomainRangePushEx(io, &read);
    nvtxDomainRangePushEx(net, &ascii);
    nvtxDomainRangePop(io); // each domain has a stack of its own
    nvtxDomainRangeEnd(net, nvtxDomainRangeStartEx(net, &send));
    nvtxDomainRangePop(net);
    nvtxDomainDestroy(io);
}

static void *end_range(void *id) {
    nvtxRangeEnd(*static_cast<nvtxRangeId_t *>(id));
    return nullptr;
}

// Prints bounds on the length of the range, which ends long before its thread hears of that.
static void handed_over() {
    double before = wall_seconds();
    nvtxRangeId_t id = nvtxRangeStartA("request");
    double begun = wall_seconds();
    usleep(20000);
    double ending = wall_seconds();
    pthread_t thread;
    pthread_create(&thread, nullptr, end_range, &id);
    pthread_join(thread, nullptr);
    printf("%f %f\n", ending - begun, wall_seconds() - before);
    usleep(200000);
}

static void careless() {
    nvtxRangePop();
    nvtxRangeEnd(12345);
    nvtxRangePushA(nullptr), nvtxRangePop();
    for (int step = 0; step < 30000; step++)
        nvtxRangePushA(("step " + std::to_string(step)).c_str()), nvtxRangePop();
    for (int depth = 0; depth < 100000; depth++)
        nvtxRangePushA("step 0");
    for (int depth = 0; depth < 100001; depth++)
        nvtxRangePop();
    nvtxRangePushA("step 1");
    puts("done");
}

int main(int, char **words) {
    std::string way = words[1];
    if (way == "forms") {
        forms();
    } else if (way == "handed_over") {
        handed_over();
    } else if (way == "careless") {
        careless();
    } else {
        nvtxRangePushA("work");
        printf("%f\n", in_range());
        nvtxRangePop();
    }
}
