#include "runtime/interpose/rebind.h"

#include "runtime/core/descriptors.h"
#include "runtime/core/dynamic_object.h"
#include "runtime/core/kernel.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>

struct word {
    const void *place;
    uintptr_t value;
};

static void write_word(void *state) {
    const struct word *word = state;
    int memory = kernel_open("/proc/thread-self/mem", O_WRONLY);
    if (memory < 0)
        return;
    syscall(SYS_pwrite64, memory, &word->value, sizeof word->value, word->place);
    kernel_close(memory);
}

static void overwrite(const void *place, uintptr_t value) {
    descriptors_use(write_word, &(struct word){place, value});
}

struct link_map *rebind_object_at(const void *address) {
    Dl_info details;
    void *link = NULL;
    return dladdr1(address, &details, &link, RTLD_DL_LINKMAP) ? link : NULL;
}

static void rebind_symbol(const struct object *object, const ElfW(Sym) * symbol, const void *data) {
    const struct rebinding *rebinding = data;
    if (object_address(object, symbol) == rebinding->from &&
        !strcmp(object->names + symbol->st_name, rebinding->name))
        overwrite(&symbol->st_value, (uintptr_t)rebinding->to - object->image->dlpi_addr);
}

static bool rebind_symbols(const struct object *object, void *rebinding) {
    object_visit_functions(object, rebind_symbol, rebinding);
    return true;
}

void rebind_definition(struct rebinding rebinding) {
    const struct link_map *link = rebind_object_at(rebinding.from);
    if (link)
        object_visit_link(link, rebind_symbols, &rebinding);
}

struct sweep {
    const struct link_map *link, *runtime;
    struct rebinding rebinding;
};

static void rebind_slot(const struct object *object, const char *name, uintptr_t *slot,
                        const void *data) {
    const struct sweep *sweep = data;
    if (strcmp(name, sweep->rebinding.name) != 0 || object_function(object, name))
        return;
    // Until its first call, a lazy slot leads back into the object's own code.
    bool waits = *slot > sweep->link->l_addr && *slot < (uintptr_t)sweep->link->l_ld;
    if (waits || *slot == (uintptr_t)sweep->rebinding.from)
        overwrite(slot, (uintptr_t)sweep->rebinding.to);
}

static bool rebind_slots(const struct object *object, void *sweep) {
    object_visit_slots(object, rebind_slot, sweep);
    return true;
}

static bool sweep_namespace(const struct object *unused, void *data) {
    (void)unused;
    struct sweep *sweep = data;
    while (sweep->link->l_prev)
        sweep->link = sweep->link->l_prev;
    for (; sweep->link; sweep->link = sweep->link->l_next)
        if (sweep->link != sweep->runtime)
            object_visit_link(sweep->link, rebind_slots, sweep);
    return false;
}

void rebind_references(const struct link_map *member, struct rebinding rebinding) {
    struct sweep sweep = {member, rebind_object_at(rebind_references), rebinding};
    // For the walk's lock, under which no object of any namespace comes or goes.
    objects_visit(0, sweep_namespace, &sweep);
}
