#include "adapters/annotations/library.h"
#include "adapters/redirect/arrivals.h"
#include "nestprof.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define NVTX_ENTRY_POINT "InitializeInjectionNvtx2"

// This library, which is loaded already and so needs no file. In glibc that is its handle too.
static struct link_map *own_link(void) {
    Dl_info place;
    struct link_map *link = NULL;
    dladdr1((void *)own_link, &place, (void **)&link, RTLD_DL_LINKMAP);
    return link;
}

static bool is_callback(const char *name) {
    return !strncmp(name, "kokkosp_", strlen("kokkosp_")) || !strcmp(name, NVTX_ENTRY_POINT);
}

static __attribute__((noinline)) void *look_up_callback(void *tool, const char *name) {
    bool is_ours = tool == own_link();
    void *theirs = is_ours ? NULL : dlsym(tool, name);
    if (strcmp(name, NVTX_ENTRY_POINT) != 0)
        return kokkos_callback(tool, name, theirs);
    return is_ours || theirs ? nvtx_entry_point(theirs) : NULL;
}

// Ends in a tail call, because the loader goes by the return address.
static void *hooked_dlsym(void *handle, const char *name) {
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && is_callback(name))
        return look_up_callback(handle, name);
    return dlsym(handle, name);
}

struct hook {
    const char *name;
    void *wrapper;
    bool *placed;
};

static void place_hook(const struct object *object, const char *name, uintptr_t *slot,
                       const void *data) {
    const struct hook *hook = data;
    if (*name == *hook->name && *slot && !strcmp(name, hook->name))
        *hook->placed |= object_store(object, slot, (uintptr_t)hook->wrapper);
}

// Where the object holds `function`, that may be a stub which jumps through the very slot.
static bool hook_calls(const struct object *object, const char *name, void *function,
                       void *wrapper) {
    bool placed = false;
    if (!object_holds(object, function))
        object_visit_slots(object, place_hook, &(struct hook){name, wrapper, &placed});
    return placed;
}

struct question {
    const char *variable;
    bool offered;
};

// The name is a constant of the library that asks. An interpreter's would be on the heap.
static bool answer_if_asker(const struct object *object, void *data) {
    struct question *question = data;
    if (!object_holds(object, question->variable))
        return true;
    enum tool_plan plan = strcmp(question->variable, NVTX_VARIABLE) != 0
                              ? kokkos_plan(object, question->variable)
                              : TOOL_OFFER;
    question->offered = plan != TOOL_LEAVE_ALONE &&
                        hook_calls(object, "dlsym", (void *)dlsym, (void *)hooked_dlsym) &&
                        plan == TOOL_OFFER;
    return false;
}

static char *hooked_getenv(const char *name) {
    char *value = getenv(name);
    if (!nestprof_may_record ||
        (strcmp(name, NVTX_VARIABLE) != 0 && strcmp(name, "KOKKOS_TOOLS_LIBS") != 0 &&
         strcmp(name, "KOKKOS_PROFILE_LIBRARY") != 0))
        return value;
    int saved_errno = errno;
    struct question question = {.variable = name};
    objects_visit(0, answer_if_asker, &question); // which lets one thread in at a time
    const struct link_map *own = question.offered && !(value && *value) ? own_link() : NULL;
    errno = saved_errno;
    return own ? own->l_name : value;
}

// Both libraries are usually linked in, with no symbol to tell of them.
static bool hook_if_it_loads_tools(const struct object *object, void *data) {
    (void)data;
    if (object_imports(object, "dlopen") && object_imports(object, "dlsym") &&
        !object_holds(object, (void *)hooked_getenv))
        hook_calls(object, "getenv", (void *)getenv, (void *)hooked_getenv);
    return true;
}

void shim_objects_loaded(size_t first) {
    objects_visit(first, hook_if_it_loads_tools, NULL);
}
