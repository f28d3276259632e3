#include "base/installation.h"

#include "base/memory.h"

#include <libgen.h>
#include <stdlib.h>

char *library_place(const char *name) {
    AUTO_FREE char *executable = realpath("/proc/self/exe", NULL);
    return executable ? format_text("%s/../lib/%s", dirname(executable), name) : NULL;
}

char *installed_library(const char *name) {
    char *library = library_place(name), *found = library ? realpath(library, NULL) : NULL;
    free(library);
    return found;
}
