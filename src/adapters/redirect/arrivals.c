// glibc's start files make every object call __gmon_start__, if there is one, before its
// constructors. That is the only word of a dlopen to be had without standing in front of it, which
// would change its caller's search path.
#include "adapters/redirect/arrivals.h"

#include "runtime/core/dynamic_object.h"

#include <errno.h>

static unsigned long long loads_seen;
static void (*next_hook)(void); // the other shim's, as a rule

static int read_loads(struct dl_phdr_info *image, size_t size, void *loads) {
    (void)size;
    *(unsigned long long *)loads = image->dlpi_adds;
    return 1;
}

static int count_object(struct dl_phdr_info *image, size_t size, void *count) {
    (void)image, (void)size;
    ++*(size_t *)count;
    return 0;
}

static bool find_next_hook(const struct object *object, void *data) {
    bool *past_ours = data;
    const ElfW(Sym) *hook = *past_ours ? object_function(object, "__gmon_start__") : NULL;
    if (hook)
        *(void **)&next_hook = object_address(object, hook);
    *past_ours |= object_holds(object, &next_hook);
    return !hook;
}

// Also a constructor, for an executable that is built with -pg and so has the hook itself.
__attribute__((constructor)) static void notice_arrivals(void) {
    unsigned long long loads = 0;
    dl_iterate_phdr(read_loads, &loads);
    if (loads == loads_seen)
        return;
    int saved_errno = errno;
    if (!loads_seen)
        objects_visit(0, find_next_hook, &(bool){false});
    size_t count = 0, arrivals = loads - loads_seen;
    loads_seen = loads;
    dl_iterate_phdr(count_object, &count);
    shim_objects_loaded(arrivals < count ? count - arrivals : 0);
    errno = saved_errno;
}

__attribute__((visibility("default"))) void __gmon_start__(void) {
    notice_arrivals();
    if (next_hook)
        next_hook();
}
