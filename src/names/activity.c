#include "names/activity.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/words.h"
#include "names/pattern_sets.h"
#include "names/python.h"

#include <ctype.h>
#include <pthread.h>
#include <string.h>

#define ANY(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *mpi_routine(const char *name) {
    name += *name == 'P' || *name == 'p';
    if (text_starts_with(name, "MPI_") && isupper((unsigned char)name[4]))
        return name + 4;
    return text_starts_with(name, "mpi_") && name[strlen(name) - 1] == '_' ? name + 4 : NULL;
}

const char *libc_routine(const char *name) {
    name += strspn(name, "_");
    if (text_starts_with(name, "GI_"))
        name += 3 + strspn(name + 3, "_");
    return text_starts_with(name, "libc_") ? name + 5 : name;
}

#define LIBC "libc", "libpthread", "librt", "[vdso]"
#define OPENMP "libgomp", "libomp", "libiomp5"
#define OPENBLAS "libopenblas*", "libscipy_openblas*", "libblas", "liblapack"

// The first row that has a name decides. Names are patterns, as in pattern_sets.h.
static const struct row {
    struct role role;
    const char *const *libraries, *const *functions;
    const char *const *only_in; // libraries outside which the functions are someone else's
    const char *(*routine)(const char *name); // strips a library's prefixes, or refuses the name
} rows[] = {
    {{ACTIVITY_SETUP, OWNER_SERVICE, .covers_callees = true},
     .routine = mpi_routine,
     .functions = ANY("Init*", "INIT*", "init*", "Finalize*", "FINALIZE*", "finalize*")},
    // Open MPI's MPI_Finalize jumps there, and leaves no frame.
    {{ACTIVITY_SETUP, OWNER_SERVICE, .covers_callees = true},
     .functions = ANY("ompi_mpi_finalize")},
    {{ACTIVITY_FILES, OWNER_SERVICE, .covers_callees = true},
     .routine = mpi_routine,
     .functions = ANY("File_*", "FILE_*", "file_*")},
    {{ACTIVITY_MPI, OWNER_SERVICE, .covers_callees = true, .polls = true},
     .routine = mpi_routine,
     .functions = ANY("Test*", "test*", "Iprobe*", "iprobe*", "Improbe*", "improbe*", "Win_test*",
                      "win_test*", "Request_get_status*", "request_get_status*", "Parrived")},
    {{ACTIVITY_MPI, OWNER_SERVICE, .covers_callees = true},
     .routine = mpi_routine,
     .functions = ANY("*")},
    {{ACTIVITY_WORK, .owner = OWNER_SERVICE},
     .libraries = ANY("libmpi", "libmpi_*", "libmpich*", "libmpifort", "libmpicxx", "libopen-pal",
                      "libopen-rte", "mca_*", "libmca_*", "libpmix", "libpmi", "libpmi2",
                      "libevent", "libevent_*", "libucp", "libucs", "libuct*", "libucm",
                      "libfabric", "libpsm*", "libibverbs", "librdmacm", "libhwloc", "libhdf5*",
                      "libnetcdf*", "libpnetcdf", "libadios2*", "libcgns"),
     .functions = ANY("H5*", "nc_*", "NC_*", "nf90_*", "ncmpi_*")},

    {{ACTIVITY_LOCK, OWNER_OPENMP, .plumbing = true},
     .functions = ANY("GOMP_critical_*", "GOMP_atomic_*", "gomp_mutex_*", "omp_set_lock*",
                      "omp_set_nest_lock*", "omp_unset_*", "omp_test_lock*", "omp_test_nest_lock*",
                      "gomp_set_lock*", "gomp_set_nest_lock*", "__kmpc_critical*",
                      "__kmpc_end_critical", "__kmpc_set_lock", "__kmpc_set_nest_lock",
                      "__kmpc_unset_*", "__kmpc_atomic_*", "__kmp_api_GOMP_critical_*",
                      "__kmp_api_omp_set_lock*", "__kmp_acquire_queuing_lock*")},
    {{ACTIVITY_THREADS, OWNER_OPENMP, .plumbing = true},
     .libraries = ANY(OPENMP),
     // For a runtime that is linked into the program.
     .functions = ANY("GOMP_*", "__kmp_*", "__kmpc_*", "gomp_thread_start", "gomp_team_*",
                      "gomp_barrier_*", "gomp_simple_barrier_*")},
    {{ACTIVITY_THREADS, .owner = OWNER_POOL},
     .functions = ANY("blas_thread_server", "exec_blas_async", "exec_blas_async_wait",
                      "tbb::detail::r1::task_dispatcher::receive_or_steal_task*",
                      "tbb::detail::r1::stealing_loop_backoff::*", "tbb::detail::d0::machine_pause",
                      "tbb::detail::d0::atomic_backoff::*", "tbb::detail::d0::spin_wait_*")},
    {{ACTIVITY_THREADS, .owner = OWNER_POOL},
     .functions = ANY("inner_thread", "inner_advanced_thread", "blas_lock"),
     .only_in = ANY(OPENBLAS)},
    // The loop bodies are templates, and so are in the program: what runs here looks for work.
    {{ACTIVITY_THREADS, .owner = OWNER_POOL}, .libraries = ANY("libtbb")},
    {{ACTIVITY_WORK, .owner = OWNER_POOL}, .libraries = ANY(OPENBLAS), .functions = ANY("tbb::*")},
    {{ACTIVITY_GPU, OWNER_SERVICE, .covers_callees = true},
     .libraries = ANY("libcuda"),
     .functions = ANY("cudaDeviceSynchronize", "cudaStreamSynchronize*", "cudaEventSynchronize")},
    {{ACTIVITY_WORK, .owner = OWNER_SERVICE},
     .libraries = ANY("libcudart"),
     .functions = ANY("libcudart_static_*", "__cudart*", "cudart::*")},

    {{ACTIVITY_YIELDING, .owner = OWNER_SYSTEM},
     .routine = libc_routine,
     .functions = ANY("sched_yield")},
    {{ACTIVITY_JOINING, .owner = OWNER_SYSTEM},
     .routine = libc_routine,
     .functions = ANY("pthread_join", "pthread_timedjoin_*", "pthread_clockjoin_*", "thrd_join",
                      "std::thread::join")},
    {{ACTIVITY_THREADS, .owner = OWNER_SYSTEM},
     .routine = libc_routine,
     .functions = ANY(
         "pthread_barrier_wait", "pthread_cond_wait", "pthread_cond_timedwait*",
         "pthread_cond_clockwait*", "cnd_wait", "cnd_timedwait", "sem_wait", "sem_timedwait*",
         "sem_clockwait*", "new_sem_wait*", "std::condition_variable::wait*", "std::__atomic_wait*",
         "std::__atomic_futex_unsigned_base::_M_futex_wait*", "std::__detail::__platform_wait*")},
    {{ACTIVITY_LOCK, .owner = OWNER_SYSTEM},
     .routine = libc_routine,
     .functions = ANY("pthread_mutex_lock", "pthread_mutex_timedlock*", "pthread_mutex_clocklock*",
                      "pthread_mutex_trylock", "pthread_mutex_unlock", "pthread_spin_lock",
                      "pthread_spin_trylock", "pthread_rwlock_*", "mtx_lock", "lll_lock_wait*")},
    // Python's threads take turns under one lock.
    {{ACTIVITY_LOCK, .owner = OWNER_INTERPRETER},
     .functions = ANY("take_gil", "drop_gil", "PyEval_RestoreThread", "PyEval_AcquireThread",
                      "PyGILState_Ensure", "_PyThreadState_Attach", PYTHON_GIL, PYTHON_LOCK)},
    {{ACTIVITY_WORK, .owner = OWNER_INTERPRETER},
     .functions = ANY(PYTHON_INTERPRETER, PYTHON_IMPORT, PYTHON_COLLECTOR)},
    {{ACTIVITY_SLEEP, OWNER_SYSTEM, .guessed = true},
     .routine = libc_routine,
     .functions = ANY("sleep", "usleep", "nanosleep*", "clock_nanosleep*", "thrd_sleep", "pause"),
     .only_in = ANY(LIBC)},
    {{ACTIVITY_CHILD, OWNER_SYSTEM, .guessed = true},
     .routine = libc_routine,
     .functions = ANY("wait", "waitpid", "wait3", "wait4", "waitid"),
     .only_in = ANY(LIBC)},
    {{ACTIVITY_PIPES, OWNER_SYSTEM, .guessed = true},
     .routine = libc_routine,
     .functions = ANY("poll", "ppoll", "select", "pselect", "epoll_wait", "epoll_pwait*", "accept",
                      "accept4", "connect", "recv", "recvfrom", "recvmsg"),
     .only_in = ANY(LIBC)},
    {{ACTIVITY_FILES, OWNER_SYSTEM, .guessed = true},
     .routine = libc_routine,
     .functions = ANY("read", "write", "pread*", "pwrite*", "readv", "writev", "fsync", "fdatasync",
                      "msync", "sync"),
     .only_in = ANY(LIBC)},
    {{ACTIVITY_WORK, OWNER_SYSTEM, .serves_caller = true},
     .routine = libc_routine,
     .functions = ANY("syscall", "clock_gettime", "gettimeofday", "getrusage", "times", "pthread_*",
                      "sem_post", "new_sem_post", "tls_get_addr", "sched_*"),
     .only_in = ANY(LIBC, "ld-linux*", "ld-2")},

    // PETSc's own logs do not time MPI, so its events have to stand for it.
    {{.activity = ACTIVITY_MEETING},
     .functions = ANY("VecNorm*", "VecDot*", "VecTDot*", "VecMDot*", "VecMTDot*", "VecMax*",
                      "VecMin*", "VecReduce*", "VecScatterEnd*", "VecAssemblyBegin*",
                      "MatAssemblyBegin*", "BuildTwoSided*", "SFBcastEnd*", "SFBcastOpEnd*",
                      "SFReduceEnd*", "SFSetUp*", "PetscBarrier*", "KSPGMRESOrthog*")},
    {{ACTIVITY_ALLOCATING, .owner = OWNER_SYSTEM},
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
    {{ACTIVITY_WORK, OWNER_SYSTEM, .plumbing = true},
     .libraries = ANY("libc", "libm", "libmvec", "[vdso]", "ld-linux*", "ld-2", "libstdc++",
                      "libpthread", "vgpreload_*"),
     .functions = ANY("_start", "std::*")},
    {{ACTIVITY_WORK, .owner = OWNER_SYSTEM},
     .libraries = ANY("librt", "libdl", "libgcc_s", "libc++", "libc++abi", "libgfortran",
                      "libifcore*", "libflang*", "libFortranRuntime", "libjemalloc", "libtcmalloc*",
                      "libtbbmalloc*", "libmimalloc"),
     .functions = ANY("_gfortran_*", "__gthread_*", "__libc_start_*", "start_thread", "__clone*",
                      "clone", "clone3", "operator delete*")},
    {{ACTIVITY_WORK, .owner = OWNER_INTERPRETER},
     .libraries =
         ANY("python", "python2", "python3*", "libpython*", "perl", "libperl", "libruby*", "libR",
             "libjulia*", "libjvm", "libnode", "bash", "dash", "libffi", "_ctypes",
             "select.cpython*", "_posixsubprocess", "_multiprocessing", "_socket", "_queue")},
};

_Static_assert(COUNT_OF(rows) <= PATTERN_SETS, "each row has a set of each kind");

// Set i of each is row i's. Every view asks about every function, often several times.
static struct pattern_sets functions, libraries, homes;
static struct pattern_sets launchers; // one set

static void index_names(void) {
    for (unsigned i = 0; i < COUNT_OF(rows); i++) {
        pattern_sets_add(&functions, i, rows[i].functions);
        pattern_sets_add(&libraries, i, rows[i].libraries);
        pattern_sets_add(&homes, i, rows[i].only_in);
    }
    pattern_sets_add(&launchers, 0,
                     ANY("sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh", "env", "time",
                         "timeout", "xargs", "make", "mpirun", "mpiexec", "srun"));
}

static uint64_t sets_with(const struct pattern_sets *kind, const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, index_names);
    return pattern_sets_holding(kind, name);
}

static const struct row *row_of_function(const char *name, const char *file) {
    uint64_t as_it_is = sets_with(&functions, name), as_routine = 0;
    const char *(*routine)(const char *) = NULL;
    for (unsigned i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].routine && rows[i].routine != routine) {
            routine = rows[i].routine;
            as_routine = sets_with(&functions, routine(name));
        }
        if ((rows[i].routine ? as_routine : as_it_is) >> i & 1 &&
            (!rows[i].only_in || sets_with(&homes, file) >> i & 1))
            return &rows[i];
    }
    return NULL;
}

struct role role_of_function(const char *name) {
    const struct row *row = row_of_function(name, NULL);
    struct role role = row ? row->role : (struct role){0};
    role.plumbing |= strstr(name, "+0x") || strstr(name, "@plt");
    return role;
}

struct role role_of_library(const char *file) {
    uint64_t found = sets_with(&libraries, file);
    return found ? rows[__builtin_ctzll(found)].role : (struct role){0};
}

struct role role_of(const char *name, const char *file) {
    const struct row *row = row_of_function(name, file);
    struct role library = role_of_library(file);
    // What is inlined into a library that only waits, such as std::atomic, waits with it.
    bool decides = row && (row->role.activity != ACTIVITY_WORK || !library.activity);
    return decides ? row->role : library;
}

bool is_launcher_name(const char *name) {
    return sets_with(&launchers, name) || ends_with(name, ".sh");
}

enum budget_part budget_part(enum activity activity) {
    static const enum budget_part parts[ACTIVITY_COUNT] = {[ACTIVITY_MPI] = PART_MPI,
                                                           [ACTIVITY_SETUP] = PART_MPI,
                                                           [ACTIVITY_POLLING] = PART_MPI,
                                                           [ACTIVITY_THREADS] = PART_THREADS,
                                                           [ACTIVITY_YIELDING] = PART_THREADS,
                                                           [ACTIVITY_JOINING] = PART_THREADS,
                                                           [ACTIVITY_LOCK] = PART_LOCK,
                                                           [ACTIVITY_FILES] = PART_IO,
                                                           [ACTIVITY_PIPES] = PART_IO,
                                                           [ACTIVITY_SLEEP] = PART_SLEEP,
                                                           [ACTIVITY_CHILD] = PART_CHILD,
                                                           [ACTIVITY_GPU] = PART_GPU,
                                                           [ACTIVITY_CORE] = PART_CORE,
                                                           [ACTIVITY_SYSTEM] = PART_SYSTEM,
                                                           [ACTIVITY_PAGE_FAULTS] = PART_SYSTEM,
                                                           [ACTIVITY_UNKNOWN] = PART_OTHER};
    return parts[activity];
}

static const struct {
    const char *name, *words;
} part_names[PART_COUNT] = {[PART_COMPUTE] = {"compute", "compute"},
                            [PART_SYSTEM] = {"system", "system"},
                            [PART_MPI] = {"mpi", "MPI"},
                            [PART_THREADS] = {"threads", "waiting for threads"},
                            [PART_LOCK] = {"lock", "waiting for locks"},
                            [PART_IO] = {"io", "I/O"},
                            [PART_SLEEP] = {"sleep", "sleep"},
                            [PART_CHILD] = {"child", "waiting for children"},
                            [PART_GPU] = {"gpu", "waiting for the GPU"},
                            [PART_CORE] = {"core", "waiting for a core"},
                            [PART_OTHER] = {"other", "other"}};

const char *budget_part_name(enum budget_part part) {
    return part_names[part].name;
}

const char *budget_part_words(enum budget_part part) {
    return part_names[part].words;
}

enum budget_part largest_part(const double seconds[PART_COUNT]) {
    enum budget_part largest = PART_COMPUTE;
    for (enum budget_part part = 0; part < PART_COUNT; part++)
        largest = seconds[part] > seconds[largest] ? part : largest;
    return largest;
}
