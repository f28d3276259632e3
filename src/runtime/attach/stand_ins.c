#include "runtime/attach/stand_ins.h"

#include "runtime/core/real.h"
#include "runtime/interpose/rebind.h"
#include "runtime/interpose/threads.h"
#include "runtime/unwind/unwind.h"

#include <dlfcn.h>

static int create_posix(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument) {
    return threads_create_posix(REAL(pthread_create), handle, attributes, routine, argument);
}

static int create_c11(thrd_t *handle, thrd_start_t routine, void *argument) {
    return threads_create_c11(REAL(thrd_create), handle, routine, argument);
}

static int close_library(void *handle) {
    unwind_before_unload();
    int result = REAL(dlclose)(handle);
    unwind_after_unload();
    return result;
}

// Where the name leads elsewhere, a preloaded library is in charge, or we are already.
static void stand_in(struct rebinding rebinding) {
    if (!rebinding.from || dlsym(RTLD_DEFAULT, rebinding.name) != rebinding.from)
        return;
    rebind_definition(rebinding);
    rebind_references(rebind_object_at(stand_in), rebinding);
}

void stand_ins_install(void) {
    stand_in((struct rebinding){"pthread_create", REAL(pthread_create), create_posix});
    stand_in((struct rebinding){"thrd_create", REAL(thrd_create), create_c11});
    stand_in((struct rebinding){"dlclose", REAL(dlclose), close_library});
}
