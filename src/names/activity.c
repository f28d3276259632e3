#include "names/activity.h"

#include "base/text.h"
#include "base/vector.h"

#include <ctype.h>
#include <string.h>

#define ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *mpi_routine(const char *name) {
    name += *name == 'P' || *name == 'p';
    if (text_starts_with(name, "MPI_") && isupper((unsigned char)name[4]))
        return name + 4;
    return text_starts_with(name, "mpi_") && name[strlen(name) - 1] == '_' ? name + 4 : NULL;
}

// glibc has aliases such as __GI___libc_malloc.
static const char *libc_routine(const char *name) {
    name += strspn(name, "_");
    if (text_starts_with(name, "GI_"))
        name += 3 + strspn(name + 3, "_");
    return text_starts_with(name, "libc_") ? name + 5 : name;
}

// The first row that has a name decides. A name may go on with a version, as in libc-2.28.so or
// memalign@@GLIBC_2.2.5; one that ends in * may go on with anything.
static const struct {
    struct role role;
    const char *const *libraries, *const *functions;
    const char *(*routine)(const char *name); // strips a library's prefixes, or refuses the name
} rows[] = {
    {{ACTIVITY_SETUP, .covers_callees = true},
     .routine = mpi_routine,
     .functions = ANY("Init*", "INIT*", "init*", "Finalize*", "FINALIZE*", "finalize*")},
    {{ACTIVITY_MPI, .covers_callees = true}, .routine = mpi_routine, .functions = ANY("*")},
    {{ACTIVITY_THREADS, .plumbing = true}, .libraries = ANY("libgomp", "libomp", "libiomp5")},
    {{.activity = ACTIVITY_YIELDING}, .functions = ANY("sched_yield")},
    // PETSc's own logs do not time MPI, so its events have to stand for it.
    {{.activity = ACTIVITY_MEETING},
     .functions = ANY("VecNorm*", "VecDot*", "VecTDot*", "VecMDot*", "VecMTDot*", "VecMax*",
                      "VecMin*", "VecReduce*", "VecScatterEnd*", "VecAssemblyBegin*",
                      "MatAssemblyBegin*", "BuildTwoSided*", "SFBcastEnd*", "SFBcastOpEnd*",
                      "SFReduceEnd*", "SFSetUp*", "PetscBarrier*", "KSPGMRESOrthog*")},
    {{.activity = ACTIVITY_ALLOCATING},
     .routine = libc_routine,
     .functions = ANY(
         // Those of libc and C++, and common wrappers
         "malloc", "calloc", "realloc", "reallocarray", "memalign", "posix_memalign",
         "aligned_alloc", "valloc", "pvalloc", "strdup", "strndup", "wcsdup", "asprintf",
         "vasprintf", "vasprintf_internal", "xmalloc", "xcalloc", "xrealloc", "xstrdup",
         "operator new*", "gnu_cxx::*",
         // Below malloc
         "mmap", "mmap64", "mremap", "brk", "sbrk", "sysmalloc", "sysmalloc_mmap", "minimal_malloc",
         "minimal_calloc", "minimal_realloc", "int_malloc", "int_realloc", "int_memalign",
         "mid_memalign", "mremap_chunk", "tcache_init", "default_morecore", "glibc_morecore",
         // PETSc's
         "PetscMallocA", "PetscMallocAlign", "PetscReallocAlign", "PetscTrMallocDefault",
         "PetscTrReallocDefault", "PetscStrallocpy")},
    {{ACTIVITY_WORK, .plumbing = true},
     .libraries = ANY("libc", "libm", "libmvec", "[vdso]", "ld-linux*", "ld-2", "libstdc++",
                      "libpthread", "vgpreload_*"),
     .functions = ANY("_start", "std::*")},
};

static bool is_among(const char *name, const char *const *patterns) {
    for (; name && patterns && *patterns; patterns++) {
        const char *pattern = *patterns, *rest = name;
        for (; *pattern && *pattern != '*' && *pattern == *rest; pattern++)
            rest++;
        if (*pattern == '*' || (!*pattern && strchr("@.-", *rest)))
            return true;
    }
    return false;
}

struct role role_of_function(const char *name) {
    struct role role = {0};
    for (size_t i = 0; i < COUNT_OF(rows) && !role.activity && !role.plumbing; i++)
        if (is_among(rows[i].routine ? rows[i].routine(name) : name, rows[i].functions))
            role = rows[i].role;
    role.plumbing |= strstr(name, "+0x") || strstr(name, "@plt");
    return role;
}

struct role role_of_library(const char *file) {
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (is_among(file, rows[i].libraries))
            return rows[i].role;
    return (struct role){0};
}
