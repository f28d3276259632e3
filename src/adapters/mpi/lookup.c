#include "adapters/mpi/lookup.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

struct object_query {
    size_t to_skip;
    char path[PATH_MAX];
};

// The path is copied out, because dlopen must not be called under this walk's lock.
static int copy_path(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    struct object_query *query = data;
    if (query->to_skip--)
        return 0;
    snprintf(query->path, sizeof query->path, "%s", object->dlpi_name);
    return 1;
}

static void *search_object(void *object, const char *name) {
    return object ? dlsym(object, name) : NULL;
}

static void *search_every_object(const char *name) {
    static void *_Atomic last_holder;
    void *address = search_object(last_holder, name);
    for (size_t index = 1; !address; index++) {
        struct object_query query = {.to_skip = index};
        if (!dl_iterate_phdr(copy_path, &query))
            break;
        void *object = dlopen(query.path, RTLD_LAZY | RTLD_NOLOAD);
        address = search_object(object, name);
        if (address)
            last_holder = object;
        else if (object)
            dlclose(object);
    }
    return address;
}

static void keep_loaded(const void *address) {
    Dl_info holder;
    if (dladdr(address, &holder))
        dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void *lookup_first(const char *name) {
    int saved_errno = errno;
    void *address = dlsym(RTLD_DEFAULT, name) ?: search_every_object(name);
    if (address)
        keep_loaded(address);
    dlerror(); // so that the program does not find our failures
    errno = saved_errno;
    return address;
}
