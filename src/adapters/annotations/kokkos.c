// The callbacks of Kokkos_Profiling_C_Interface.h that make timers. Each also calls that of the
// user's tool, outside the timer. Kokkos gets the tool's other callbacks as they are.
#include "adapters/annotations/library.h"
#include "adapters/annotations/names.h"
#include "adapters/annotations/ranges.h"

#include <stdatomic.h>
#include <string.h>

struct tool_settings {
    bool requires_global_fencing;
};

struct programming_interface { // is passed by value
    void (*fence)(uint32_t device);
    void (*padding[31])(void);
};

typedef void begin_callback(const char *name, uint32_t device, uint64_t *kernel);
typedef void end_callback(uint64_t kernel);

static struct {
    begin_callback *begin_parallel_for, *begin_parallel_reduce, *begin_parallel_scan;
    end_callback *end_parallel_for, *end_parallel_reduce, *end_parallel_scan;
    void (*push_profile_region)(const char *name);
    void (*pop_profile_region)(void);
    void (*create_profile_section)(const char *name, uint32_t *section);
    void (*start_profile_section)(uint32_t section);
    void (*stop_profile_section)(uint32_t section);
    void (*request_tool_settings)(uint32_t count, struct tool_settings *settings);
    void (*provide_tool_programming_interface)(uint32_t count, struct programming_interface);
} tool;

// Kokkos fences before every callback of a kernel or region, or before none. So for a tool that
// wants fences and lacks some of those callbacks, we fence before the ones that it has.
static bool we_fence;
static void (*fence)(uint32_t device);
static bool kernels_are_awaited;

static void request_tool_settings(uint32_t count, struct tool_settings *settings) {
    if (tool.request_tool_settings)
        tool.request_tool_settings(count, settings);
    bool has_all = tool.begin_parallel_for && tool.begin_parallel_reduce &&
                   tool.begin_parallel_scan && tool.end_parallel_for && tool.end_parallel_reduce &&
                   tool.end_parallel_scan && tool.push_profile_region && tool.pop_profile_region;
    kernels_are_awaited = settings->requires_global_fencing && tool.end_parallel_for;
    we_fence = settings->requires_global_fencing && !has_all;
    settings->requires_global_fencing &= has_all;
}

static void provide_tool_programming_interface(uint32_t count, struct programming_interface given) {
    fence = given.fence;
    if (tool.provide_tool_programming_interface)
        tool.provide_tool_programming_interface(count, given);
}

static void fence_for_tool(void) {
    if (we_fence && fence)
        fence(0);
}

// The top byte is a DeviceType of Kokkos_Profiling_Interface.hpp.
static bool is_gpu(uint32_t device) {
    enum {
        CUDA = 2,
        HIP = 3,
        OPENMP_TARGET = 4,
        SYCL = 7,
    };
    uint32_t type = device >> 24;
    return type == CUDA || type == HIP || type == OPENMP_TARGET || type == SYCL;
}

static void begin_kernel(begin_callback *theirs, const char *name, uint32_t device,
                         uint64_t *kernel) {
    if (theirs) {
        fence_for_tool();
        theirs(name, device, kernel);
    }
    bool is_launch = is_gpu(device) && !kernels_are_awaited;
    range_push(RANGE_KOKKOS_KERNEL, 0,
               is_launch ? name_joined(name, " ", "[launch]") : name_timer(name));
}

static void end_kernel(end_callback *theirs, uint64_t kernel) {
    if (theirs)
        fence_for_tool();
    range_pop(RANGE_KOKKOS_KERNEL, 0);
    if (theirs)
        theirs(kernel);
}

#define KERNEL_CALLBACKS(pattern)                                                                  \
    static void begin_##pattern(const char *name, uint32_t device, uint64_t *kernel) {             \
        begin_kernel(tool.begin_##pattern, name, device, kernel);                                  \
    }                                                                                              \
    static void end_##pattern(uint64_t kernel) {                                                   \
        end_kernel(tool.end_##pattern, kernel);                                                    \
    }

KERNEL_CALLBACKS(parallel_for)
KERNEL_CALLBACKS(parallel_reduce)
KERNEL_CALLBACKS(parallel_scan)

static void push_profile_region(const char *name) {
    if (tool.push_profile_region) {
        fence_for_tool();
        tool.push_profile_region(name);
    }
    range_push(RANGE_KOKKOS_REGION, 0, name_timer(name));
}

static void pop_profile_region(void) {
    if (tool.pop_profile_region)
        fence_for_tool();
    range_pop(RANGE_KOKKOS_REGION, 0);
    if (tool.pop_profile_region)
        tool.pop_profile_region();
}

static void create_profile_section(const char *name, uint32_t *section) {
    nestprof_timer timer = name_timer(name);
    if (tool.create_profile_section)
        tool.create_profile_section(name, section);
    else
        *section = (uint32_t)timer;
    name_remember((struct handle){.kind = HANDLE_SECTION, .value = *section}, timer);
}

static void start_profile_section(uint32_t section) {
    if (tool.start_profile_section)
        tool.start_profile_section(section);
    nestprof_timer timer = name_recall((struct handle){.kind = HANDLE_SECTION, .value = section});
    range_start(RANGE_KOKKOS_SECTION, section, timer ?: name_timer(NULL));
}

static void stop_profile_section(uint32_t section) {
    range_end(RANGE_KOKKOS_SECTION, section);
    if (tool.stop_profile_section)
        tool.stop_profile_section(section);
}

#define OFFER(callback)                                                                            \
    if (!strcmp(name, "kokkosp_" #callback)) {                                                     \
        tool.callback = theirs;                                                                    \
        return (void *)(callback);                                                                 \
    }

void *kokkos_callback(const void *handle, const char *name, void *theirs) {
    // There is one set of callbacks. A second tool is one that the first loads, as a filter does.
    static const void *_Atomic served;
    const void *first = NULL;
    if (!atomic_compare_exchange_strong(&served, &first, handle) && first != handle)
        return theirs;
    OFFER(begin_parallel_for)
    OFFER(begin_parallel_reduce)
    OFFER(begin_parallel_scan)
    OFFER(end_parallel_for)
    OFFER(end_parallel_reduce)
    OFFER(end_parallel_scan)
    OFFER(push_profile_region)
    OFFER(pop_profile_region)
    OFFER(create_profile_section)
    OFFER(start_profile_section)
    OFFER(stop_profile_section)
    OFFER(request_tool_settings)
    OFFER(provide_tool_programming_interface)
    return theirs;
}
