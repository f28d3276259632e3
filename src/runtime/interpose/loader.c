// What the runtime must know of, or tell, the other libraries in the process.
#include "runtime/process.h"
#include "runtime/real.h"
#include "runtime/unwind/unwind.h"

#include <dlfcn.h>

// dlopen is left alone: standing in front of it would change its caller's search path.
EXPORT int dlclose(void *handle) {
    if (!process_knows_modules())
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
