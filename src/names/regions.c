#include "names/regions.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define OPENING " [omp"

char *region_name(const char *holder, unsigned line, const char *mark) {
    return line ? format_text("%s" OPENING ":%u]", holder, line)
                : format_text("%s" OPENING "%s%s]", holder, *mark ? " " : "", mark);
}

static const char *own_suffix(const char *name) {
    const char *suffix = strstr(name, OPENING);
    return suffix && suffix > name && strchr(suffix, ']') == name + strlen(name) - 1 ? suffix
                                                                                     : NULL;
}

static const char *compilers_suffix(const char *name) {
    static const char *const suffixes[] = {"._omp_fn.", ".omp_outlined", ".omp_task_entry."};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !found; i++)
        found = strstr(name, suffixes[i]);
    return found;
}

bool is_region_name(const char *name) {
    return own_suffix(name) != NULL;
}

unsigned region_line(const char *name) {
    const char *suffix = own_suffix(name);
    return suffix && suffix[strlen(OPENING)] == ':'
               ? (unsigned)strtoul(suffix + strlen(OPENING ":"), NULL, 10)
               : 0;
}

size_t region_holder_size(const char *name) {
    const char *suffix = own_suffix(name);
    suffix = suffix ? suffix : compilers_suffix(name);
    return suffix ? (size_t)(suffix - name) : 0;
}

bool is_outlined_symbol(const char *symbol) {
    return compilers_suffix(symbol) != NULL;
}

bool is_openmp_runtime(const char *function, const char *library) {
    static const char *const libraries[] = {"libgomp.", "libgomp-",  "libomp.",
                                            "libomp-",  "libiomp5.", "libiomp5-"};
    static const char *const functions[] = {"GOMP_", "gomp_", "__kmp"}; // if linked statically
    for (size_t i = 0; library && i < COUNT_OF(libraries); i++)
        if (text_starts_with(library, libraries[i]))
            return true;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (text_starts_with(function, functions[i]))
            return true;
    return false;
}
