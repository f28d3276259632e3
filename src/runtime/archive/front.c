// The functions that libnestprof.a gives a program. They are hidden, so that they never stand in
// front of those of libnestprof.so.
#include "runtime/archive/api.h"

#include <dlfcn.h>
#include <errno.h>

int nestprof_may_record = 1;

// Tail calls, so that the program's frame counts as a timer's opener.
// NOLINTBEGIN(bugprone-macro-parentheses): `arguments` brings its own
#define FORWARD(result, name, parameters, arguments)                                               \
    result(name) parameters {                                                                      \
        return (nestprof_private_api.name)arguments;                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
API_FUNCTIONS(FORWARD)

#define FIND(result, name, parameters, arguments) shared.name = dlsym(RTLD_DEFAULT, #name);

// Where libnestprof.so is loaded it gets every call, and the private copy never starts.
static void choose_runtime(void) {
    int saved_errno = errno;
    struct api shared = {.may_record = dlsym(RTLD_DEFAULT, "nestprof_may_record")};
    if (shared.may_record) {
        API_FUNCTIONS(FIND)
        nestprof_private_api = shared;
    }
    dlerror(); // a failed look-up is not the program's to find
    errno = saved_errno;
}

// Runs before any constructor can begin a timer. GNU ld refuses it in a shared library, which could
// be unloaded with the runtime in it.
__attribute__((section(".preinit_array"), used)) static void (*choose_first)(void) = choose_runtime;

__attribute__((constructor)) static void start(void) {
    choose_runtime(); // other linkers accept that section, and the loader then ignores it
    if (nestprof_private_api.start)
        nestprof_private_api.start();
    nestprof_may_record = *nestprof_private_api.may_record;
}
