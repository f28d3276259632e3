#include "adapters/redirect/redirect.h"

#include <limits.h>
#include <string.h>

struct check {
    const struct redirect *redirect;
    bool in_force;
};

static bool check_change(const struct object *object, void *data) {
    struct check *check = data;
    if (!object_holds(object, check->redirect->changed))
        return true;
    check->in_force = *check->redirect->changed == check->redirect->written;
    return false;
}

// A wrapper is free again when the library that it stood in front of has been unloaded.
static bool is_in_force(const struct redirect *redirect) {
    struct check check = {redirect, false};
    if (redirect->changed)
        objects_visit(0, check_change, &check);
    return check.in_force;
}

static bool change(struct redirect *redirect, void *function, const struct object *object,
                   uintptr_t *word, uintptr_t value) {
    if (!is_in_force(redirect)) {
        redirect->next = function;
        redirect->changed = word;
        redirect->written = value;
    }
    return redirect->next == function && object_store(object, word, value);
}

bool redirect_definition(struct redirect *redirect, const struct object *object,
                         ElfW(Sym) * symbol) {
    void *function = object_address(object, symbol);
    return object_holds(object, function) && // else it is redirected already
           change(redirect, function, object, &symbol->st_value,
                  (uintptr_t)redirect->wrapper - object->image->dlpi_addr);
}

struct batch {
    const struct redirect *list;
    // Of the wrapped functions. They spare nearly every reference a walk through the list.
    uintptr_t lowest, highest;
    bool initials[UCHAR_MAX + 1];
};

// The name matters too: PMPI_Send has the address of MPI_Send.
static void bind_again(const struct object *object, const char *name, uintptr_t *slot,
                       const void *data) {
    const struct batch *batch = data;
    if (*slot < batch->lowest || *slot > batch->highest || !batch->initials[(unsigned char)*name])
        return;
    for (const struct redirect *each = batch->list; each; each = each->following)
        if (*slot == (uintptr_t)each->next && strcmp(name, each->name) == 0)
            object_store(object, slot, (uintptr_t)each->wrapper);
}

static bool bind_object_again(const struct object *object, void *batch) {
    object_visit_slots(object, bind_again, batch);
    return true;
}

void redirect_bound_references(const struct redirect *list) {
    struct batch batch = {.list = list, .lowest = UINTPTR_MAX};
    for (; list; list = list->following) {
        uintptr_t function = (uintptr_t)list->next;
        batch.initials[(unsigned char)*list->name] = true;
        if (function && function < batch.lowest)
            batch.lowest = function;
        if (function > batch.highest)
            batch.highest = function;
    }
    objects_visit(0, bind_object_again, &batch);
}

struct calls {
    struct redirect *redirect;
    const char *name;
    void *function;
};

// An empty slot is a weak reference that found nothing.
static void bind_call(const struct object *object, const char *name, uintptr_t *slot,
                      const void *data) {
    const struct calls *calls = data;
    if (*slot && strcmp(name, calls->name) == 0)
        change(calls->redirect, calls->function, object, slot, (uintptr_t)calls->redirect->wrapper);
}

void redirect_calls(struct redirect *redirect, const struct object *object, const char *name,
                    void *function) {
    object_visit_slots(object, bind_call, &(struct calls){redirect, name, function});
}
