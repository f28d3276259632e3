#include "adapters/mpi/library.h"

#include "adapters/mpi/lookup.h"
#include "runtime/core/dynamic_object.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum family {
    UNKNOWN,
    OPEN_MPI,
    MPICH,
    STANDARD_ABI
};

enum {
    LONGEST_VERSION = 8192,
    ABI_PREDEFINED_HANDLES = 4096, // the standard keeps them below this
    MPICH_BUILTIN_TYPE = 0x4c,     // the top byte of the handle
    SIZE_CACHE_BITS = 8,
    SIZE_BITS = 15,
    THREAD_MULTIPLE = 3, // in the standard ABI, it and some lower levels are above this
};

// From each one's mpi.h. Their binary interfaces fix these values.
static const struct library constants[] = {
    [OPEN_MPI] = {.in_place = 1, .root = -4, .cartesian = 1, .graph = 2},
    [MPICH] = {.handles_are_ints = true,
               .world = 0x44000000,
               .in_place = (word)-1,
               .root = -3,
               .cartesian = 2,
               .graph = 1},
    [STANDARD_ABI] = {.world = 0x101, .in_place = 1, .root = -4, .cartesian = 211, .graph = 212},
};

// Open MPI's handles do not show that they are predefined, so we know the common ones by name.
static const char *const open_mpi_type_names[] = {
    "byte",     "char",     "int",      "unsigned", "long",    "unsigned_long",    "long_long_int",
    "int32_t",  "int64_t",  "uint64_t", "float",    "double",  "c_double_complex", "packed",
    "integer",  "integer8", "real",     "real8",    "dblprec", "dblcplex",         "logical",
    "character"};
#define OPEN_MPI_TYPES (sizeof open_mpi_type_names / sizeof *open_mpi_type_names)

typedef int comm_question(word comm, int *answer);

struct library library;
static _Atomic enum family family;
static word open_mpi_types[OPEN_MPI_TYPES];
static struct {
    int (*type_size)(word type, int64_t *size);
    comm_question *rank, *size, *remote_size, *is_inter, *topology, *dimensions;
    int (*graph_neighbours)(word comm, int rank, int *count);
    int (*dist_graph_neighbours)(word comm, int *in, int *out, int *weighted);
    int (*group)(word comm, word *group), (*remote_group)(word comm, word *group);
    int (*translate)(word from, int count, const int *ranks, word to, int *translated);
    int (*free_group)(word *group);
    int (*thread_level)(int *level);
    word (*from_fortran[HANDLE_KINDS])(int64_t handle); // Fortran's integer may be that wide
    word (*file_from_fortran)(int64_t handle);          // absent from an MPI without I/O
} ask;
static struct {
    void *common, *f08;
    void *const *pointer; // MPICH fills it in when Fortran first calls
} fortran_in_place;

static bool is_mpich_or_derived(void) {
    static char text[LONGEST_VERSION];
    int (*get_version)(char *text, int *length) = lookup_first("PMPI_Get_library_version");
    int length;
    return get_version && get_version(text, &length) == 0 &&
           (strstr(text, "MPICH") || strstr(text, "MVAPICH") || strstr(text, "Intel(R) MPI"));
}

static enum family find_family(const void *landmark) {
    Dl_info holder;
    // With a second MPI in front, the questions would go to that one.
    if (lookup_first(LIBRARY_LANDMARK) != landmark || !dladdr(landmark, &holder))
        return UNKNOWN;
    if (strstr(holder.dli_fname, "libmpi_abi."))
        return STANDARD_ABI;
    if (lookup_first("ompi_mpi_comm_world"))
        return OPEN_MPI;
    return is_mpich_or_derived() ? MPICH : UNKNOWN;
}

static bool find_questions(void) {
    return (ask.type_size = lookup_first("PMPI_Type_size_x") ?: lookup_first("PMPI_Type_size_c")) &&
           (ask.rank = lookup_first("PMPI_Comm_rank")) &&
           (ask.size = lookup_first("PMPI_Comm_size")) &&
           (ask.remote_size = lookup_first("PMPI_Comm_remote_size")) &&
           (ask.is_inter = lookup_first("PMPI_Comm_test_inter")) &&
           (ask.group = lookup_first("PMPI_Comm_group")) &&
           (ask.remote_group = lookup_first("PMPI_Comm_remote_group")) &&
           (ask.translate = lookup_first("PMPI_Group_translate_ranks")) &&
           (ask.free_group = lookup_first("PMPI_Group_free")) &&
           (ask.thread_level = lookup_first("PMPI_Query_thread")) &&
           (ask.topology = lookup_first("PMPI_Topo_test")) &&
           (ask.dimensions = lookup_first("PMPI_Cartdim_get")) &&
           (ask.graph_neighbours = lookup_first("PMPI_Graph_neighbors_count")) &&
           (ask.dist_graph_neighbours = lookup_first("PMPI_Dist_graph_neighbors_count"));
}

static void *lookup_joined(const char *start, const char *end) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", start, end);
    return lookup_first(name);
}

static bool find_conversions(const char *suffix) {
    static const char *const kinds[HANDLE_KINDS] = {"PMPI_Comm_", "PMPI_Type_", "PMPI_Request_"};
    for (int kind = 0; kind < HANDLE_KINDS; kind++)
        if (!(ask.from_fortran[kind] = lookup_joined(kinds[kind], suffix)))
            return false;
    return true;
}

static bool learn(enum family found) {
    library = constants[found];
    if (found == OPEN_MPI) {
        library.world = (word)lookup_first("ompi_mpi_comm_world");
        for (size_t i = 0; i < OPEN_MPI_TYPES; i++)
            open_mpi_types[i] = (word)lookup_joined("ompi_mpi_", open_mpi_type_names[i]);
        fortran_in_place.common = lookup_first("mpi_fortran_in_place_");
    } else {
        fortran_in_place.pointer = lookup_first("MPIR_F_MPI_IN_PLACE");
        fortran_in_place.f08 = lookup_first("MPIR_F08_MPI_IN_PLACE");
    }
    ask.file_from_fortran = lookup_joined("PMPI_File_", found == STANDARD_ABI ? "fromint" : "f2c");
    return find_questions() &&
           (found == MPICH || find_conversions(found == OPEN_MPI ? "f2c" : "fromint"));
}

// Intel keeps them in a library of their own, in front of the usual ones.
static bool find_intel_wide_bindings(const struct object *object, void *data) {
    (void)data;
    if (!object_function(object, "ilp64_mpirinitf_"))
        return true;
    library.wide_start = object->image->dlpi_addr;
    library.wide_size = object_size(object);
    return false;
}

// MPI's first call is made by one thread, and a lock here could deadlock with the loader's.
bool library_identify(const void *landmark) {
    family = find_family(landmark);
    if (family == UNKNOWN || !learn(family))
        return false;
    objects_visit(0, find_intel_wide_bindings, NULL);
    return true;
}

// Open MPI is built for one size, which it tells only once it has started.
void library_started(void) {
    word integer = family == OPEN_MPI ? (word)lookup_first("ompi_mpi_integer") : 0;
    if (integer && library_type_size(integer) == sizeof(int64_t))
        library.wide_size = UINTPTR_MAX;
}

word library_handle_from_fortran(enum handle_kind kind, int handle) {
    return library.handles_are_ints ? (uint32_t)handle : ask.from_fortran[kind](handle);
}

word library_file_from_fortran(int handle) {
    return ask.file_from_fortran ? ask.file_from_fortran(handle) : 0;
}

bool library_is_fortran_in_place(word buffer) {
    return buffer &&
           (buffer == (word)fortran_in_place.common || buffer == (word)fortran_in_place.f08 ||
            (fortran_in_place.pointer && buffer == (word)*fortran_in_place.pointer));
}

static bool is_predefined(word type) {
    if (family != OPEN_MPI)
        return family == MPICH ? type >> 24 == MPICH_BUILTIN_TYPE : type < ABI_PREDEFINED_HANDLES;
    for (size_t i = 0; i < OPEN_MPI_TYPES; i++)
        if (type == open_mpi_types[i])
            return true;
    return false;
}

// Only predefined types are cached: a derived one's handle may be freed and given out again.
// An entry is a key over a size in one word, so threads need no lock.
static _Atomic uint64_t *size_entry(uint64_t key) {
    static _Atomic uint64_t cache[1 << SIZE_CACHE_BITS];
    return &cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SIZE_CACHE_BITS)];
}

static __attribute__((noinline)) uint64_t ask_type_size(uint64_t key, word type) {
    int64_t size;
    if (ask.type_size(type, &size) != 0 || size < 0)
        return 0;
    if (is_predefined(type))
        *size_entry(key) = key << SIZE_BITS | (uint64_t)size;
    return (uint64_t)size;
}

uint64_t library_type_size(word type) {
    uint64_t key = 2 * (uint64_t)type, entry = *size_entry(key);
    return entry >> SIZE_BITS == key ? entry % (1 << SIZE_BITS) : ask_type_size(key, type);
}

uint64_t library_fortran_type_size(int type) {
    uint64_t key = 2 * (uint64_t)(uint32_t)type + 1, entry = *size_entry(key);
    return entry >> SIZE_BITS == key
               ? entry % (1 << SIZE_BITS)
               : ask_type_size(key, library_handle_from_fortran(HANDLE_TYPE, type));
}

static int answer(comm_question *question, word comm) {
    int value = 0;
    question(comm, &value);
    return value;
}

int library_rank(word comm) {
    return answer(ask.rank, comm);
}

int library_size(word comm) {
    return answer(ask.size, comm);
}

bool library_is_inter(word comm) {
    return comm != library.world && answer(ask.is_inter, comm);
}

int library_peers(word comm) {
    return answer(library_is_inter(comm) ? ask.remote_size : ask.size, comm);
}

int library_out_neighbours(word comm) {
    int topology = answer(ask.topology, comm), in, out = 0, weighted;
    if (topology == library.cartesian)
        return 2 * answer(ask.dimensions, comm);
    if (topology == library.graph)
        ask.graph_neighbours(comm, library_rank(comm), &out);
    else
        ask.dist_graph_neighbours(comm, &in, &out, &weighted);
    return out;
}

// A handle that is an int fills the low half of its word.
int library_world_rank(word comm, int peer) {
    word group = 0, world = 0;
    int rank = -1;
    // The caller's size may be that of a communicator which was freed unseen.
    if (peer >= library_peers(comm) ||
        (library_is_inter(comm) ? ask.remote_group : ask.group)(comm, &group) != 0)
        return -1;
    if (ask.group(library.world, &world) == 0) {
        ask.translate(group, 1, &peer, world, &rank);
        ask.free_group(&world);
    }
    ask.free_group(&group);
    return rank;
}

bool library_allows_overlapping_calls(void) {
    int level;
    return ask.thread_level(&level) != 0 || level >= THREAD_MULTIPLE;
}
