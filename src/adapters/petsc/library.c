#include "adapters/petsc/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

static void *petsc; // never closed

static void *find(void *scope, const char *name) {
    void *symbol = dlsym(scope, name);
    if (!symbol)
        dlerror(); // the program must not see our failure as its own
    return symbol;
}

bool library_hold(const void *function) {
    Dl_info holder;
    if (!petsc && dladdr(function, &holder)) {
        int saved_errno = errno;
        petsc = dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        errno = saved_errno;
    }
    return petsc;
}

// The global scope comes first, because a program holds its own copy of the variables it uses.
void *library_symbol(const char *name) {
    return find(RTLD_DEFAULT, name) ?: find(petsc, name);
}
