// NVTX's ranges. Each function also calls that of the user's tool, outside the timer, and returns
// its result. Where we make a domain's or string's handle, it is the timer of that name.
#include "adapters/annotations/library.h"
#include "adapters/annotations/names.h"
#include "adapters/annotations/nvtx_abi.h"
#include "adapters/annotations/ranges.h"
#include "runtime/api/fast_path.h"

#include <stdatomic.h>

#define ID(module, place, name) ID_##name,
enum function {
    EACH_NVTX_FUNCTION(ID) FUNCTIONS
};

static void *_Atomic tool[FUNCTIONS];

#define THEIRS(name) ((__typeof__(name) *)tool[ID_##name])
#define CALL_TOOL(name, otherwise, ...) (THEIRS(name) ? THEIRS(name)(__VA_ARGS__) : (otherwise))

static const char *domain_text(uintptr_t domain) {
    if (domain && (tool[ID_DomainCreateA] || tool[ID_DomainCreateW]))
        domain = (uintptr_t)name_recall((struct handle){.kind = HANDLE_DOMAIN, .value = domain});
    return domain ? nestprof_private_name_text((uint32_t)domain) : NULL;
}

static nestprof_timer timer_of_text(uintptr_t domain, const char *text) {
    const char *prefix = domain_text(domain);
    return prefix ? name_joined(prefix, ":", text && *text ? text : "[unnamed]") : name_timer(text);
}

static nestprof_timer timer_of_wide(uintptr_t domain, const wchar_t *wide) {
    char text[NAME_SIZE];
    return timer_of_text(domain, name_from_wide(text, wide));
}

static nestprof_timer timer_of_string(uintptr_t domain, uintptr_t string) {
    if (tool[ID_DomainRegisterStringA] || tool[ID_DomainRegisterStringW])
        string = (uintptr_t)name_recall((struct handle){HANDLE_STRING, domain, string});
    return nestprof_private_name_text((uint32_t)string) ? (nestprof_timer)string
                                                        : timer_of_text(domain, NULL);
}

static nestprof_timer timer_of_event(uintptr_t domain, const struct nvtx_attributes *event) {
    int type = event && event->size >= sizeof *event ? event->message_type : 0;
    if (type == ABI_MESSAGE_REGISTERED)
        return timer_of_string(domain, (uintptr_t)event->message);
    if (type == ABI_MESSAGE_UNICODE)
        return timer_of_wide(domain, event->message);
    return timer_of_text(domain, type == ABI_MESSAGE_ASCII ? event->message : NULL);
}

// In blocks, so that threads do not contend. The top bit keeps them apart from a tool's.
static uint64_t new_id(void) {
    enum {
        BLOCK = 1 << 16
    };
    static _Atomic uint64_t blocks;
    static _Thread_local uint64_t next;
    if (next % BLOCK == 0)
        next = UINT64_C(1) << 63 | blocks++ * BLOCK;
    return next++;
}

static uint64_t started(uint64_t id, nestprof_timer timer) {
    range_start(RANGE_NVTX_STARTED, id, timer);
    return id;
}

static uint64_t RangeStartEx(const struct nvtx_attributes *event) {
    return started(CALL_TOOL(RangeStartEx, new_id(), event), timer_of_event(0, event));
}

static uint64_t RangeStartA(const char *text) {
    return started(CALL_TOOL(RangeStartA, new_id(), text), name_timer(text));
}

static uint64_t RangeStartW(const wchar_t *text) {
    return started(CALL_TOOL(RangeStartW, new_id(), text), timer_of_wide(0, text));
}

static uint64_t DomainRangeStartEx(uintptr_t domain, const struct nvtx_attributes *event) {
    return started(CALL_TOOL(DomainRangeStartEx, new_id(), domain, event),
                   timer_of_event(domain, event));
}

static void RangeEnd(uint64_t id) {
    range_end(RANGE_NVTX_STARTED, id);
    CALL_TOOL(RangeEnd, (void)0, id);
}

static void DomainRangeEnd(uintptr_t domain, uint64_t id) {
    range_end(RANGE_NVTX_STARTED, id);
    CALL_TOOL(DomainRangeEnd, (void)0, domain, id);
}

static int pushed(int level, uintptr_t domain, nestprof_timer timer) {
    range_push(RANGE_NVTX_PUSHED, domain, timer);
    return level;
}

static int RangePushEx(const struct nvtx_attributes *event) {
    return pushed(CALL_TOOL(RangePushEx, ABI_NO_PUSH_POP_TRACKING, event), 0,
                  timer_of_event(0, event));
}

static int RangePushA(const char *text) {
    return pushed(CALL_TOOL(RangePushA, ABI_NO_PUSH_POP_TRACKING, text), 0, name_timer(text));
}

static int RangePushW(const wchar_t *text) {
    return pushed(CALL_TOOL(RangePushW, ABI_NO_PUSH_POP_TRACKING, text), 0, timer_of_wide(0, text));
}

static int DomainRangePushEx(uintptr_t domain, const struct nvtx_attributes *event) {
    return pushed(CALL_TOOL(DomainRangePushEx, ABI_NO_PUSH_POP_TRACKING, domain, event), domain,
                  timer_of_event(domain, event));
}

static int RangePop(void) {
    range_pop(RANGE_NVTX_PUSHED, 0);
    return THEIRS(RangePop) ? THEIRS(RangePop)() : ABI_NO_PUSH_POP_TRACKING;
}

static int DomainRangePop(uintptr_t domain) {
    range_pop(RANGE_NVTX_PUSHED, domain);
    return CALL_TOOL(DomainRangePop, ABI_NO_PUSH_POP_TRACKING, domain);
}

// `sibling` is the function's other form, narrow or wide: a tool with either makes the handles.
static uintptr_t named(struct handle handle, nestprof_timer timer, enum function function,
                       enum function sibling) {
    if (!tool[function] && !tool[sibling])
        return (uintptr_t)timer;
    if (handle.value)
        name_remember(handle, timer);
    return handle.value;
}

static uintptr_t DomainRegisterStringA(uintptr_t domain, const char *text) {
    uintptr_t theirs = CALL_TOOL(DomainRegisterStringA, 0, domain, text);
    return named((struct handle){HANDLE_STRING, domain, theirs}, timer_of_text(domain, text),
                 ID_DomainRegisterStringA, ID_DomainRegisterStringW);
}

static uintptr_t DomainRegisterStringW(uintptr_t domain, const wchar_t *text) {
    uintptr_t theirs = CALL_TOOL(DomainRegisterStringW, 0, domain, text);
    return named((struct handle){HANDLE_STRING, domain, theirs}, timer_of_wide(domain, text),
                 ID_DomainRegisterStringW, ID_DomainRegisterStringA);
}

static uintptr_t DomainCreateA(const char *text) {
    return named((struct handle){HANDLE_DOMAIN, 0, CALL_TOOL(DomainCreateA, 0, text)},
                 name_timer(text), ID_DomainCreateA, ID_DomainCreateW);
}

static uintptr_t DomainCreateW(const wchar_t *text) {
    return named((struct handle){HANDLE_DOMAIN, 0, CALL_TOOL(DomainCreateW, 0, text)},
                 timer_of_wide(0, text), ID_DomainCreateW, ID_DomainCreateA);
}

typedef int entry_point(nvtx_export_table *exports);

// NVTX calls the entry point straight after it has looked it up.
static _Thread_local entry_point *their_entry_point;

// NULL if this NVTX is too old to have it.
static void **variable_of(const struct nvtx_callbacks *callbacks, int module, unsigned place) {
    void ***table = NULL;
    unsigned size = 0;
    return callbacks && callbacks->module_table(module, &table, &size) && place < size
               ? table[place]
               : NULL;
}

// Every library has an NVTX of its own, and one set of functions serves them all. So they must all
// have the tool that the first one has.
static bool adopt_tool(void *const *functions) {
    static atomic_bool adopted;
    bool is_first = !atomic_exchange(&adopted, true), is_same = true;
    for (int i = 0; i < FUNCTIONS; i++) {
        if (is_first)
            tool[i] = functions[i];
        is_same &= tool[i] == functions[i];
    }
    return is_same;
}

#define FIND(module, place, name) variable_of(callbacks, ABI_MODULE_##module, place),
#define OURS(module, place, name) (void *)(name),

static int initialise(nvtx_export_table *exports) {
    const struct nvtx_callbacks *callbacks = exports(ABI_CALLBACKS);
    void **variables[] = {EACH_NVTX_FUNCTION(FIND)}, *ours[] = {EACH_NVTX_FUNCTION(OURS)};
    void *theirs[FUNCTIONS];
    for (int i = 0; i < FUNCTIONS; i++)
        theirs[i] = variables[i] ? *variables[i] : NULL;
    int result = their_entry_point ? their_entry_point(exports) : 1;
    for (int i = 0; i < FUNCTIONS; i++) // what has not changed is NVTX's own stub
        theirs[i] = variables[i] && *variables[i] != theirs[i] ? *variables[i] : NULL;
    if (!result || !adopt_tool(theirs))
        return result;
    for (int i = 0; i < FUNCTIONS; i++)
        if (variables[i])
            *variables[i] = ours[i];
    return result;
}

void *nvtx_entry_point(void *theirs) {
    their_entry_point = theirs;
    return (void *)initialise;
}
