#include "adapters/annotations/library.h"
#include "adapters/redirect/arrivals.h"
#include "nestprof.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Kokkos::Tools::initialize(const std::string &), with the string below.
#define KOKKOS_LOADER                                                                              \
    "_ZN6Kokkos5Tools10initializeERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"

struct cxx_string {
    const char *text;
    size_t size, capacity, unused;
};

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
    void *function, *wrapper;
    bool may_be_unbound; // and so lead to a stub in the object
    bool *placed;
};

// A slot that leads elsewhere is the program's choice: a variable that it has set, say.
static void place_hook(const struct object *object, const char *name, uintptr_t *slot,
                       const void *data) {
    const struct hook *hook = data;
    if (*name != *hook->name || strcmp(name, hook->name) != 0)
        return;
    void *target = *(void **)slot;
    if (target == hook->wrapper)
        *hook->placed = true;
    else if (target == hook->function || (hook->may_be_unbound && object_holds(object, target)))
        *hook->placed |= object_store(object, slot, (uintptr_t)hook->wrapper);
}

static bool hook_slots(const struct object *object, const char *name, void *function,
                       void *wrapper) {
    bool placed = false;
    for (int is_plt = 0; is_plt < 2; is_plt++) {
        struct object one_table = *object;
        one_table.relocations[!is_plt].bytes = 0;
        object_visit_slots(&one_table, place_hook,
                           &(struct hook){name, function, wrapper, is_plt, &placed});
    }
    return placed;
}

// Where the object holds `function`, that may be a stub which jumps through the very slot.
static bool hook_calls(const struct object *object, const char *name, void *function,
                       void *wrapper) {
    return !object_holds(object, function) && hook_slots(object, name, function, wrapper);
}

static void (*kokkos_loader)(const struct cxx_string *tool);

// By now Kokkos has compared the ways of naming a tool. 3.6 has a text that stands for none.
static void hooked_kokkos_loader(const struct cxx_string *tool) {
    const char *own = own_link()->l_name;
    bool is_named = tool->size && strcmp(tool->text, "kokkos_tools_impl_unset_option") != 0;
    kokkos_loader(is_named ? tool : &(struct cxx_string){own, strlen(own), strlen(own), 0});
}

// Only a shared Kokkos calls it through a slot.
static void hook_kokkos_loader(const struct object *object) {
    const ElfW(Sym) *symbol = object_function(object, KOKKOS_LOADER);
    if (!symbol || kokkos_loader)
        return;
    *(void **)&kokkos_loader = object_address(object, symbol);
    hook_slots(object, KOKKOS_LOADER, (void *)kokkos_loader, (void *)hooked_kokkos_loader);
}

struct question {
    const char *variable;
    bool follows_old_variable, offered;
};

// The name is a constant of the library that asks. An interpreter's would be on the heap.
static bool answer_if_asker(const struct object *object, void *data) {
    struct question *question = data;
    if (!object_holds(object, question->variable))
        return true;
    enum tool_plan plan = tool_plan(object, question->variable, question->follows_old_variable);
    if (plan == TOOL_LEAVE_ALONE ||
        !hook_calls(object, "dlsym", (void *)dlsym, (void *)hooked_dlsym))
        return false;
    if (plan == TOOL_OFFER_LATE)
        hook_kokkos_loader(object);
    question->offered = plan == TOOL_OFFER;
    return false;
}

static __attribute__((noinline)) char *answer(struct question question) {
    char *value = getenv(question.variable);
    int saved_errno = errno;
    objects_visit(0, answer_if_asker, &question); // which lets one thread in at a time
    const struct link_map *own = question.offered && !(value && *value) ? own_link() : NULL;
    errno = saved_errno;
    return own ? own->l_name : value;
}

// A program's own getenv, such as that of bash, may take NULL.
static char *hooked_getenv(const char *name) {
    static _Thread_local bool was_old_variable;
    bool follows_old_variable = was_old_variable;
    was_old_variable = name && !strcmp(name, KOKKOS_OLD_VARIABLE);
    if (name && nestprof_may_record &&
        (was_old_variable || !strcmp(name, KOKKOS_VARIABLE) || !strcmp(name, NVTX_VARIABLE)))
        return answer((struct question){name, follows_old_variable, false});
    return getenv(name); // NOLINT(clang-analyzer-core.NonNullParamChecker)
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
