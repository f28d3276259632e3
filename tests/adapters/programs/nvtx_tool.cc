// A user's tool, which prints its calls and makes handles of its own. Building it also checks our
// account of NVTX's interface.
#define NVTX_NO_IMPL
#include "../../../src/adapters/annotations/nvtx_abi.h"

#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>

#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #theirs);
#define SAME_PLACE(module, place, name) SAME(place, NVTX_CBID_##module##_##name)
EACH_NVTX_FUNCTION(SAME_PLACE)
SAME(ABI_CALLBACKS, NVTX_ETID_CALLBACKS)
SAME(ABI_MODULE_CORE, NVTX_CB_MODULE_CORE)
SAME(ABI_MODULE_CORE2, NVTX_CB_MODULE_CORE2)
SAME(ABI_NO_PUSH_POP_TRACKING, NVTX_NO_PUSH_POP_TRACKING)
SAME(ABI_MESSAGE_ASCII, NVTX_MESSAGE_TYPE_ASCII)
SAME(ABI_MESSAGE_UNICODE, NVTX_MESSAGE_TYPE_UNICODE)
SAME(ABI_MESSAGE_REGISTERED, NVTX_MESSAGE_TYPE_REGISTERED)
SAME(sizeof(nvtx_attributes), sizeof(nvtxEventAttributes_t))
SAME(offsetof(nvtx_attributes, message_type), offsetof(nvtxEventAttributes_t, messageType))
SAME(offsetof(nvtx_attributes, message), offsetof(nvtxEventAttributes_t, message))
SAME(sizeof(nvtx_callbacks), sizeof(NvtxExportTableCallbacks))

static long last;

// Pointers differ from run to run, and handles do not.
static long say(const char *function, long first, long second = 0) {
    printf("tool: %s %ld %ld\n", function, first > 0 && first < 100 ? first : 0,
           second > 0 && second < 100 ? second : 0);
    return ++last;
}

static long in_domain(long domain, const nvtxEventAttributes_t *event) {
    return say("event", domain, (long)event->message.registered);
}

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t exports) {
    auto callbacks = static_cast<const NvtxExportTableCallbacks *>(exports(NVTX_ETID_CALLBACKS));
    NvtxFunctionTable CORE, CORE2;
    unsigned size;
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &CORE, &size);
    callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &CORE2, &size);
#define SET(module, name, ...)                                                                     \
    *module[NVTX_CBID_##module##_##name] = (NvtxFunctionPointer)(__VA_ARGS__);
#define SET_PLAIN(module, place, name)                                                             \
    SET(                                                                                           \
        module, name, +[](long first) { return say(#name, first); })
    if (getenv("ONLY_PUSHES")) {
        SET_PLAIN(CORE, 0, RangePushA)
        return 1;
    }
    EACH_NVTX_FUNCTION(SET_PLAIN)
    SET_PLAIN(CORE, 0, MarkA)
    SET_PLAIN(CORE2, 0, DomainDestroy)
    SET(
        CORE, RangePop, +[] { return say("RangePop", 0); })
    SET(
        CORE2, DomainRangeEnd, +[](long domain, long id) { return say("end", domain, id); })
    SET(CORE2, DomainRangePushEx, in_domain)
    SET(CORE2, DomainRangeStartEx, in_domain)
    return 1;
}
