#include "adapters/petsc/hooks.h"

#include "adapters/petsc/library.h"
#include "adapters/petsc/log.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

// From PETSc 3.20, the macros in petsclog.h call through an array of these. We take the last slot
// and leave its `handler` null: to the rest of PETSc it is still free. Starting a real handler
// would be collective, and would use up a message tag.
struct handler_slot {
    void *handler;
    int (*begin)(void *handler, int event, void *o1, void *o2, void *o3, void *o4);
    int (*end)(void *handler, int event, void *o1, void *o2, void *o3, void *o4);
    void *synchronise;
    int (*created)(void *handler, void *object);
    void *destroyed;
};
enum {
    HANDLER_SLOTS = 4
};

// Earlier releases have one variable for each hook, so ours calls the program's.
struct chain {
    event_hook **variable;
    event_hook *program;
    event_hook *displaced; // the one that `program` took over from
};
typedef int object_hook(void *object);

static struct handler_slot *slot;
static struct chain begins, ends;
static object_hook **created_variable, *program_created;
static bool created_is_chained;
static int (*push_current_event)(int event);

static int slot_begin(void *handler, int event, void *o1, void *o2, void *o3, void *o4) {
    (void)handler, (void)o1, (void)o2, (void)o3, (void)o4;
    log_begin(event);
    return 0;
}

static int slot_end(void *handler, int event, void *o1, void *o2, void *o3, void *o4) {
    (void)handler, (void)o1, (void)o2, (void)o3, (void)o4;
    log_end(event);
    return 0;
}

static int slot_created(void *handler, void *object) {
    (void)handler, (void)object;
    log_object_created();
    return 0;
}

// A program's hook may call the one that it found in the variable, which is ours again.
static _Thread_local int chain_depth;

static int call_program(const struct chain *chain, int event, int unused, void *o1, void *o2,
                        void *o3, void *o4) {
    event_hook *hook = chain_depth == 0   ? chain->program
                       : chain_depth == 1 ? chain->displaced
                                          : NULL;
    chain_depth++;
    int error = hook ? hook(event, unused, o1, o2, o3, o4) : 0;
    chain_depth--;
    return error;
}

static int chained_begin(int event, int unused, void *o1, void *o2, void *o3, void *o4) {
    int error = call_program(&begins, event, unused, o1, o2, o3, o4);
    if (!chain_depth)
        log_begin(event);
    return error;
}

static int chained_end(int event, int unused, void *o1, void *o2, void *o3, void *o4) {
    int error = call_program(&ends, event, unused, o1, o2, o3, o4);
    // With a hook set, PETSc now pops a stack of events, and fails if that is empty. A stray end
    // must stay as harmless as it is with logging off.
    if (!chain_depth && !log_end(event) && !ends.program && push_current_event)
        return push_current_event(event);
    return error;
}

static int chained_created(void *object) {
    log_object_created();
    return program_created ? program_created(object) : 0;
}

static void lead_chain(struct chain *chain, event_hook *ours) {
    if (*chain->variable == ours)
        return;
    chain->displaced = chain->program;
    chain->program = *chain->variable;
    *chain->variable = ours;
}

// NULL also if a later release has changed the array's size, and so perhaps its layout.
static struct handler_slot *find_slot(void) {
    struct handler_slot *slots = library_symbol("PetscLogHandlers");
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    bool known = slots && dladdr1(slots, &place, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
                 symbol->st_size == HANDLER_SLOTS * sizeof *slots;
    return known ? &slots[HANDLER_SLOTS - 1] : NULL;
}

static void find_hooks(void) {
    static bool searched;
    if (searched)
        return;
    searched = true;
    slot = find_slot();
    begins.variable = library_symbol("PetscLogPLB");
    ends.variable = library_symbol("PetscLogPLE");
    created_variable = library_symbol("PetscLogPHC");
    push_current_event = library_symbol("PetscLogPushCurrentEvent_Internal");
}

static bool has_chains(void) {
    return begins.variable && ends.variable && created_variable;
}

void hooks_attach(void) {
    find_hooks();
    if (slot && !slot->handler && !slot->begin) {
        *slot =
            (struct handler_slot){.begin = slot_begin, .end = slot_end, .created = slot_created};
    } else if (has_chains()) {
        lead_chain(&begins, chained_begin);
        lead_chain(&ends, chained_end);
        if (!created_is_chained && *created_variable != chained_created) {
            program_created = *created_variable;
            *created_variable = chained_created;
        }
        created_is_chained = true;
    }
}

static void follow(struct chain *chain, event_hook *ours) {
    if (*chain->variable == ours) { // the program has put back what it found there
        chain->program = chain->displaced;
        chain->displaced = NULL;
    }
    lead_chain(chain, ours);
}

void hooks_follow_program(void) {
    if (!has_chains())
        return;
    follow(&begins, chained_begin);
    follow(&ends, chained_end);
}

void hooks_detach(void) {
    if (has_chains() && *begins.variable == chained_begin && *ends.variable == chained_end) {
        *begins.variable = begins.program;
        *ends.variable = ends.program;
    }
    begins.program = ends.program = NULL;
    created_is_chained = false;
}

bool hooks_fake_activity(void) {
    return has_chains() && !(begins.program && ends.program);
}
