#include "names/allocators.h"

#include "base/memory.h"
#include "base/text.h"
#include "names/activity.h"

#include <string.h>

// A name may go on with a version or a compiler's suffix, as in cfree@GLIBC_2.2.5.
static bool is_routine(const char *name, const char *routine) {
    name = libc_routine(name);
    return text_starts_with(name, routine) && strchr("@.", name[strlen(routine)]);
}

enum allocator_work allocator_work_of(const char *name, const char *file) {
    static const char *const libraries[] = {"libjemalloc", "libtcmalloc", "libtbbmalloc",
                                            "libmimalloc"};
    static const char *const operators[] = {"operator new", "operator delete"};
    // glibc's entry points end in jumps to their insides, which then stand alone in a stack.
    static const char *const routines[] = {
        "malloc",         "calloc",        "realloc",     "reallocarray", "memalign",
        "posix_memalign", "aligned_alloc", "valloc",      "free",         "cfree",
        "int_malloc",     "int_realloc",   "int_free",    "int_memalign", "mid_memalign",
        "munmap_chunk",   "systrim",       "unlink_chunk"};
    if (is_routine(name, "munmap") || is_routine(name, "brk") || is_routine(name, "madvise"))
        return ALLOCATOR_KERNEL;
    if (is_routine(name, "malloc_consolidate"))
        return ALLOCATOR_TIDIES;
    bool serves = text_starts_with_any(file, libraries, COUNT_OF(libraries)) ||
                  text_starts_with_any(name, operators, COUNT_OF(operators));
    for (size_t i = 0; i < COUNT_OF(routines) && !serves; i++)
        serves = is_routine(name, routines[i]);
    return serves ? ALLOCATOR_SERVES : ALLOCATOR_NONE;
}

bool is_container_routine(const char *name) {
    static const char *const prefixes[] = {
        "Eigen::",    "boost::",     "absl::",      "Kokkos::",    "thrust::",
        "arma::",     "blitz::",     "xt::",        "fftw_malloc", "fftw_kernel_malloc",
        "gsl_block_", "gsl_vector_", "gsl_matrix_", "alloc::",     "__rust_",
        "__rdl_"};
    // By name and not by pattern, since a user's allocate_grid is a true holder.
    static const char *const wrappers[] = {
        "xmalloc",
        "xcalloc",
        "xrealloc",
        "safe_malloc",
        "safe_calloc",
        "safe_realloc",
        "save_malloc",
        "save_calloc",
        "save_realloc",
        "g_malloc",
        "g_realloc",
        "PetscMalloc",
        "PetscTrMalloc",
        "PetscRealloc",
        "hypre_MAlloc",
        "hypre_CAlloc",
        "hypre_ReAlloc",
        "H5MM_",
        "H5FL_",
        "LAMMPS_NS::Memory::",
        "LAMMPS_NS::MyPage<",
        "amrex::BArena::",
    };
    return text_starts_with_any(name, prefixes, COUNT_OF(prefixes)) ||
           text_starts_with_any(name, wrappers, COUNT_OF(wrappers));
}
