// What we use of NVTX's binary interface, which versions 2 and 3 share. A test checks it against
// NVTX's own headers.
#ifndef NESTPROF_ADAPTERS_ANNOTATIONS_NVTX_ABI_H
#define NESTPROF_ADAPTERS_ANNOTATIONS_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    ABI_CALLBACKS = 1, // the export table
    ABI_MODULE_CORE = 1,
    ABI_MODULE_CORE2 = 5,
    ABI_NO_PUSH_POP_TRACKING = -2,
    ABI_MESSAGE_ASCII = 1,
    ABI_MESSAGE_UNICODE = 2,
    ABI_MESSAGE_REGISTERED = 3,
};

// The module, the place in its table, and the name.
#define EACH_NVTX_FUNCTION(X)                                                                      \
    X(CORE, 4, RangeStartEx)                                                                       \
    X(CORE, 5, RangeStartA)                                                                        \
    X(CORE, 6, RangeStartW)                                                                        \
    X(CORE, 7, RangeEnd)                                                                           \
    X(CORE, 8, RangePushEx)                                                                        \
    X(CORE, 9, RangePushA)                                                                         \
    X(CORE, 10, RangePushW)                                                                        \
    X(CORE, 11, RangePop)                                                                          \
    X(CORE2, 2, DomainRangeStartEx)                                                                \
    X(CORE2, 3, DomainRangeEnd)                                                                    \
    X(CORE2, 4, DomainRangePushEx)                                                                 \
    X(CORE2, 5, DomainRangePop)                                                                    \
    X(CORE2, 10, DomainRegisterStringA)                                                            \
    X(CORE2, 11, DomainRegisterStringW)                                                            \
    X(CORE2, 12, DomainCreateA)                                                                    \
    X(CORE2, 13, DomainCreateW)

struct nvtx_attributes {
    uint16_t version, size;
    uint32_t unused[7];
    int32_t message_type;
    const void *message;
};

struct nvtx_callbacks {
    size_t size;
    // A table holds the addresses of the variables through which NVTX calls.
    int (*module_table)(int module, void ****table, unsigned *size);
};

typedef const void *nvtx_export_table(uint32_t id);

#endif
