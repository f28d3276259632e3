#include "runtime/unwind/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/unwind/hash.h"
#include "runtime/unwind/loader.h"
#include "runtime/unwind/reader.h"

enum {
    MOST_FILES = 4096,
    NAMED = 1 << 16,
    MAPS_PATH_FIELD = 6, // after start-end, permissions, offset, device and inode
};

static unwind_module_namer *namer;
static unwind_file_wrapper *file_wrapper;
static uintptr_t vdso_header;
static bool run_by_loader; // as in `ld.so program`, where /proc/self/exe is the loader

// An open-addressing table. File 0 is the unknown file.
static _Atomic uint64_t hashes[MOST_FILES];
static _Atomic uint32_t ids[MOST_FILES]; // NAMED plus the id

void files_init(unwind_module_namer *name_module) {
    namer = name_module;
    vdso_header = getauxval(AT_SYSINFO_EHDR);
    run_by_loader = getauxval(AT_BASE) == 0;
}

void unwind_wrap_file_use(unwind_file_wrapper *wrapper) {
    file_wrapper = wrapper;
}

// One line of /proc/self/maps, parsed a character at a time.
struct maps_line {
    uintptr_t bounds[2];
    size_t field, path_length;
    bool in_gap;
};

// True at the end of the line that maps `address`, whose path is then in `path`.
static bool parse_maps(struct maps_line *line, char c, uintptr_t address, char path[PATH_MAX]) {
    if (c == '\n') {
        path[line->path_length] = '\0';
        bool found = line->bounds[0] <= address && address < line->bounds[1];
        *line = (struct maps_line){0};
        return found;
    }
    if (line->path_length == 0 && (c == ' ' || (c == '-' && line->field == 0))) {
        line->field += !line->in_gap;
        line->in_gap = true;
        return false;
    }
    line->in_gap = false;
    if (line->field < 2)
        line->bounds[line->field] =
            16 * line->bounds[line->field] + (uintptr_t)(c <= '9' ? c - '0' : c - 'a' + 10);
    else if (line->field == MAPS_PATH_FIELD && line->path_length < PATH_MAX - 1)
        path[line->path_length++] = c;
    return false;
}

struct maps_search {
    uintptr_t address;
    char *path;
    bool found;
};

// System calls are made directly: the wrappers are cancellation points, and may be interposed.
// /proc/self is of no use once the main thread has ended.
static void search_maps(void *state) {
    struct maps_search *search = state;
    long descriptor = syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    struct maps_line line = {0};
    char chunk[512];
    bool found = false;
    for (long size; !found && (size = syscall(SYS_read, descriptor, chunk, sizeof chunk)) > 0;)
        for (long i = 0; i < size && !found; i++)
            found = parse_maps(&line, chunk[i], search->address, search->path);
    syscall(SYS_close, descriptor);
    search->found = found;
}

static bool path_from_maps(uintptr_t address, char path[PATH_MAX]) {
    struct maps_search search = {.address = address, .path = path};
    if (file_wrapper)
        file_wrapper(search_maps, &search);
    else
        search_maps(&search);
    return search.found && path[0] == '/';
}

static bool path_of_program(char path[PATH_MAX]) {
    long length = syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", path, PATH_MAX - 1L);
    if (length > 0)
        path[length] = '\0';
    return length > 0;
}

static bool find_path(const struct mapping *object, char path[PATH_MAX]) {
    if (range_holds(object->extent, vdso_header)) {
        memcpy(path, "[vdso]", sizeof "[vdso]");
        return true;
    }
    if (!mapping_name(object, path, PATH_MAX))
        return false;
    if (path[0] == '/')
        return true;
    // The directory may have changed since the object was loaded, so ask the kernel.
    // Under valgrind, the kernel's executable is valgrind's tool.
    bool is_executable = loader_is_program(object) && !run_by_loader && !under_valgrind;
    if ((is_executable && path_of_program(path)) || path_from_maps(object->code.start, path)) {
        drop_deleted_mark(path);
        return true;
    }
    return mapping_name(object, path, PATH_MAX);
}

static uint16_t intern(uint64_t hash) {
    for (size_t probe = 0; probe < MOST_FILES; probe++) {
        size_t file = 1 + (hash + probe) % (MOST_FILES - 1);
        uint64_t present = 0;
        if (atomic_compare_exchange_strong(&hashes[file], &present, hash) || present == hash)
            return (uint16_t)file;
    }
    return 0;
}

uint16_t files_identify(const struct mapping *object) {
    char path[PATH_MAX];
    uint8_t build_id[MAPPING_LONGEST_BUILD_ID];
    // The last check is against an object that was replaced while it was being read.
    if (!find_path(object, path) ||
        !copy_checked(build_id, object->build_id, object->build_id_size) ||
        !mapping_has_same_content(object))
        return 0;
    uint16_t file = intern(mix_bytes(object->content_hash, path, strlen(path)) | 1);
    if (file && !ids[file]) {
        struct unwind_module module = {.path = path,
                                       .build_id = build_id,
                                       .build_id_size = object->build_id_size,
                                       .start = object->extent.start,
                                       .end = object->extent.end,
                                       .bias = object->bias};
        uint32_t unnamed = 0; // when two threads race, the first id stands
        atomic_compare_exchange_strong(&ids[file], &unnamed, NAMED | namer(&module));
    }
    return file;
}

bool files_module_id(uint16_t file, uint16_t *id) {
    uint32_t entry = ids[file];
    *id = (uint16_t)entry;
    return entry != 0;
}

void files_forget_ids(void) {
    for (size_t file = 0; file < MOST_FILES; file++)
        if (ids[file])
            ids[file] = 0;
}
