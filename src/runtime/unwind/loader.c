#include "runtime/unwind/loader.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/unwind/arch.h"
#include "runtime/unwind/hash.h"
#include "runtime/unwind/unwind.h"

enum {
    MOST_AT_START = 512,
    MOST_LINKS = 8192,
    LIST_ATTEMPTS = 3,
    PAGE_BITS = 12,
    EMPTY_PAGES = 512,
    // Small plugins, such as those of iconv, can be alike in all but their contents.
    SMALLEST_DISTINCTIVE = 256 << 10,
};

// glibc's struct dl_find_object, which headers before 2.35 lack.
struct found_object {
    unsigned long long flags;
    void *start, *end;
    struct link_map *link;
    void *index;
    unsigned long long rest[11];
};

static int (*find_object)(void *address, struct found_object *found);
static const struct r_debug *debug;
static uintptr_t program_header;
static uintptr_t biases_at_start[MOST_AT_START];
static size_t count_at_start, count_permanent;

static _Atomic uint32_t unloads_running, unloads_done;
static __thread uint32_t own_unloads __attribute__((tls_model("initial-exec")));

// Pages in no object, such as generated code, each hashed with the list's state at the time.
static _Atomic uint64_t empty_pages[EMPTY_PAGES];
static _Atomic uintptr_t last_link;

// The first link of each namespace but the program's. It may have been unloaded since.
static _Atomic uintptr_t first_links[UNWIND_NAMESPACES];
static _Atomic uint32_t namespace_notes;

static int note_object_at_start(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    for (size_t i = 0; count_at_start == 0 && i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_LOAD && info->dlpi_phdr[i].p_offset == 0)
            program_header = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
    under_valgrind |= strstr(info->dlpi_name, "/vgpreload_core") != NULL;
    // What precedes the loader in the program's list was linked or preloaded.
    if (debug && info->dlpi_addr == debug->r_ldbase && count_at_start &&
        biases_at_start[0] == debug->r_map->l_addr)
        count_permanent = count_at_start;
    biases_at_start[count_at_start++] = info->dlpi_addr;
    return count_at_start == MOST_AT_START;
}

void loader_init(void) {
    const char *setting = getenv("NESTPROF_FIND_OBJECT");
    if (!setting || strcmp(setting, "0") != 0)
        *(void **)&find_object = dlsym(RTLD_DEFAULT, "_dl_find_object");
    debug = dlsym(RTLD_DEFAULT, "_r_debug");
    dlerror(); // the program must not find our error
    count_at_start = 0;
    dl_iterate_phdr(note_object_at_start, NULL);
}

void unwind_note_late_start(void) {
    count_at_start = 1; // the program
}

void unwind_before_unload(void) {
    own_unloads++;
    unloads_running++;
}

void unwind_after_unload(void) {
    unloads_done++;
    unloads_running--;
    own_unloads--;
}

void unwind_note_namespace(size_t id, const struct link_map *member) {
    while (member->l_prev)
        member = member->l_prev;
    first_links[id] = (uintptr_t)member;
    namespace_notes++;
}

void loader_after_fork(void) {
    unloads_done++;
    unloads_running = own_unloads; // other threads' calls never return here
}

uint32_t loader_epoch(void) {
    return unloads_running ? 0 : unloads_done + 1;
}

static bool is_among_first(const struct mapping *object, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (biases_at_start[i] == object->bias)
            return true;
    return false;
}

bool loader_had_at_start(const struct mapping *object) {
    return is_among_first(object, count_at_start);
}

bool loader_still_has(const struct mapping *object) {
    struct found_object found;
    return find_object && object->extent.end - object->extent.start >= SMALLEST_DISTINCTIVE &&
           find_object((void *)object->code.start, &found) == 0 &&
           (uintptr_t)found.link == object->link && (uintptr_t)found.end == object->extent.end &&
           object->index && (uintptr_t)found.index == object->index;
}

bool loader_is_program(const struct mapping *object) {
    return range_holds(object->extent, program_header);
}

bool loader_is_itself(const struct mapping *object) {
    return debug && range_holds(object->code, debug->r_brk);
}

static bool describe(uintptr_t link, uintptr_t header, uintptr_t address, struct mapping *object) {
    if (debug && link == (uintptr_t)debug->r_map)
        header = program_header;
    if (!mapping_describe(link, header, object))
        return false;
    // A bias of 0 could be that of any object with a fixed address.
    object->is_permanent =
        loader_is_program(object) || (object->bias && is_among_first(object, count_permanent));
    return range_holds(object->extent, address);
}

// Finds the last object that starts at or below `address`. The list may change meanwhile: links are
// copied through the kernel, and one that does not point back to its predecessor gives false.
static bool nearest_link(uintptr_t first, uintptr_t address, uintptr_t *nearest, uintptr_t *bias) {
    uintptr_t previous = 0, at = first;
    *nearest = *bias = 0;
    for (size_t count = 0; at && count < MOST_LINKS; count++) {
        struct link_map link;
        if (!copy_checked(&link, at, sizeof link) || (uintptr_t)link.l_prev != previous)
            return false;
        if (link.l_addr <= address && (!*nearest || link.l_addr > *bias)) {
            *nearest = at;
            *bias = link.l_addr;
        }
        previous = at;
        at = (uintptr_t)link.l_next;
    }
    if (first == (uintptr_t)debug->r_map)
        last_link = previous;
    return true;
}

// Objects join the list at its end, so the last link shows whether any has. 0 when unknown.
static uint64_t page_in_list_state(uintptr_t address) {
    struct link_map link;
    uint32_t epoch = loader_epoch();
    if (!epoch || !copy_checked(&link, last_link, sizeof link) || link.l_next)
        return 0;
    return mix_bytes(mix_word(mix_word(namespace_notes, epoch), address >> PAGE_BITS), &link,
                     sizeof link);
}

static bool search_other_namespaces(uintptr_t address, struct mapping *object) {
    for (size_t id = 0; id < UNWIND_NAMESPACES; id++) {
        uintptr_t link, bias;
        nearest_link(first_links[id], address, &link, &bias);
        if (link && describe(link, bias, address, object))
            return true;
    }
    return false;
}

static bool search_list(uintptr_t address, struct mapping *object) {
    _Atomic uint64_t *empty = &empty_pages[mix_word(0, address >> PAGE_BITS) % EMPTY_PAGES];
    uint64_t state = page_in_list_state(address);
    if (state && *empty == state)
        return false;
    if (search_other_namespaces(address, object))
        return true;
    for (int attempt = 0; attempt < LIST_ATTEMPTS; attempt++) {
        uintptr_t link, bias;
        bool whole = nearest_link((uintptr_t)debug->r_map, address, &link, &bias);
        if (link && describe(link, bias, address, object))
            return true;
        if (whole) {
            *empty = state;
            break;
        }
    }
    return false;
}

static bool is_returned_to(uintptr_t address) {
    struct reader code;
    reader_init(&code, 0, 0);
    uintptr_t target;
    return arch_call_before(&code, address + 1, &target) != CALL_NONE ||
           arch_is_signal_return(&code, address + 1);
}

bool loader_find(uintptr_t address, enum likelihood likelihood, struct mapping *object) {
    struct found_object found;
    if (find_object && find_object((void *)address, &found) == 0)
        return describe((uintptr_t)found.link, (uintptr_t)found.start, address, object);
    // _dl_find_object learns of an object only after its ifunc resolvers have run.
    bool worth_searching = likelihood == SURELY_CODE || (likelihood == PERHAPS_RETURN_ADDRESS &&
                                                         !find_object && is_returned_to(address));
    return debug && worth_searching && search_list(address, object);
}
