// What the runtime must know of, or tell, the other libraries in the process.
#include "runtime/core/kernel.h"
#include "runtime/core/real.h"
#include "runtime/interpose/deep_binding.h"
#include "runtime/interpose/namespaces.h"
#include "runtime/life/process.h"
#include "runtime/unwind/unwind.h"

#include <dlfcn.h>
#include <errno.h>

static __attribute__((noinline)) void prepare_to_load(Lmid_t namespace, int mode) {
    if (namespace == LM_ID_BASE && !(mode & RTLD_DEEPBIND))
        return;
    int saved_errno = errno;
    process_start();
    if (process_is_recorded() && real_is_interposed && kernel_allows_threads()) {
        if (namespace == LM_ID_BASE)
            deep_binding_prepare();
        else
            namespaces_watch();
    }
    errno = saved_errno;
}

// Both end in a tail call. The loader takes the search path, $ORIGIN and the namespace from the
// return address, which thus stays the program's.
EXPORT void *dlopen(const char *file, int mode) {
    prepare_to_load(LM_ID_BASE, mode);
    return REAL(dlopen)(file, mode);
}

EXPORT void *dlmopen(Lmid_t namespace, const char *file, int mode) {
    prepare_to_load(namespace, mode);
    return REAL(dlmopen)(namespace, file, mode);
}

EXPORT int dlclose(void *handle) {
    if (!this_process.knows_modules)
        return REAL(dlclose)(handle);
    unwind_before_unload();
    int result = REAL(dlclose)(handle);
    unwind_after_unload();
    return result;
}

// AddressSanitizer refuses to start behind a preloaded library, lest that replace malloc.
EXPORT const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
