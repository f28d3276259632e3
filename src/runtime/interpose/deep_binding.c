#include "runtime/interpose/deep_binding.h"

#include "runtime/core/dynamic_object.h"
#include "runtime/interpose/mappings.h"
#include "runtime/interpose/rebind.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

// Before glibc 2.34, these three were in three files.
static bool is_in_libc(const void *function) {
    const struct link_map *object = rebind_object_at(function);
    return object && (object == rebind_object_at(dlsym(RTLD_NEXT, "gnu_get_libc_version")) ||
                      object == rebind_object_at(dlsym(RTLD_NEXT, "pthread_getconcurrency")) ||
                      object == rebind_object_at(dlsym(RTLD_NEXT, "dlinfo")));
}

// Where another preloaded library comes between, our wrapper would lead to it and not to libc.
static void stand_in_for_libc(const struct object *runtime, const ElfW(Sym) * wrapper,
                              const void *unused) {
    (void)unused;
    const char *name = runtime->names + wrapper->st_name;
    void *next = dlsym(RTLD_NEXT, name);
    if (next && is_in_libc(next) && !mappings_wraps(name))
        rebind_definition((struct rebinding){name, next, object_address(runtime, wrapper)});
}

static bool offer_wrappers(const struct object *runtime, void *unused) {
    object_visit_functions(runtime, stand_in_for_libc, unused);
    return true;
}

void deep_binding_prepare(void) {
    static atomic_bool prepared;
    if (!prepared)
        object_visit_link(rebind_object_at(deep_binding_prepare), offer_wrappers, NULL);
    prepared = true;
}
