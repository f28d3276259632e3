#include "adapters/petsc/log.h"

#include "adapters/petsc/library.h"
#include "nestprof.h"
#include "runtime/api/fast_path.h"
#include "runtime/arch/quiet_math.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAIN_STAGE = 0,
    MAX_EVENTS = 1 << 18, // PETSc's nested log registers one for each path
    MAX_STAGES = 1 << 14,
};

struct entry {
    int event; // or NO_EVENT for a stage
    int stage; // the stage itself, or the one that a mute applies to
    bool timed;
};
#define NO_EVENT (-1)

struct entries {
    struct entry *items;
    int count, capacity;
};

// A running total of PETSc's, and how much of it has been charged.
struct flops {
    const double *total;
    double charged;
};

struct names {
    nestprof_timer event_timers[MAX_EVENTS];
    char *stages[MAX_STAGES];
};

// Made at the first name. As a static array it would cost every process of a run a mapping.
static struct names *_Atomic names;
static _Thread_local struct entries opened, muted;
static _Thread_local struct flops *flops;

static struct entry *append(struct entries *list, struct entry entry) {
    if (list->count == list->capacity) {
        int capacity = list->capacity ? 2 * list->capacity : 16;
        struct entry *items = realloc(list->items, (size_t)capacity * sizeof *items);
        if (!items)
            return NULL;
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count] = entry;
    return &list->items[list->count++];
}

static void remove_at(struct entries *list, int index) {
    list->count--;
    for (; index < list->count; index++)
        list->items[index] = list->items[index + 1];
}

// -1 if there is none.
static int innermost(int event) {
    int index = opened.count - 1;
    while (index >= 0 && opened.items[index].event != event)
        index--;
    return index;
}

static int current_stage(void) {
    int index = innermost(NO_EVENT);
    return index < 0 ? MAIN_STAGE : opened.items[index].stage;
}

static int find_mute(int event) {
    for (int index = 0; index < muted.count; index++)
        if (muted.items[index].event == event && muted.items[index].stage == current_stage())
            return index;
    return -1;
}

// Programs pad names to line up PETSc's table.
static char *trimmed_copy(const char *name) {
    size_t size = name ? strlen(name) : 0;
    while (size && name[size - 1] == ' ')
        size--;
    return size ? strndup(name, size) : strdup("[unnamed]");
}

static bool make_names(void) {
    struct names *none = NULL, *made = names ? NULL : calloc(1, sizeof *made);
    if (made && !atomic_compare_exchange_strong(&names, &none, made))
        free(made);
    return names != NULL;
}

void log_name_event(int event, const char *name) {
    if (event < 0 || event >= MAX_EVENTS || !make_names())
        return;
    char *copy = trimmed_copy(name);
    nestprof_label("events", "PETSc"); // the flat table then counts calls as PETSc does
    names->event_timers[event] = copy ? nestprof_register(copy) : 0;
    free(copy);
}

void log_name_stage(int stage, const char *name) {
    if (stage <= MAIN_STAGE || stage >= MAX_STAGES || !make_names())
        return;
    free(names->stages[stage]);
    names->stages[stage] = trimmed_copy(name);
}

// A thread-safe PETSc keeps a total for each thread. In any other, all threads share one.
static struct flops *flops_of_thread(void) {
    static struct flops first;
    static _Thread_local struct flops own;
    own.total = library_symbol("petsc_TotalFlops_th") ?: library_symbol("petsc_TotalFlops");
    const double *known = NULL;
    bool is_first = __atomic_compare_exchange_n(&first.total, &known, own.total, false,
                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return is_first || known == own.total ? &first : &own;
}

// Gives the open timer the flops that PETSc has counted since the last such moment.
static void log_charge_flops(void) {
    if (!flops)
        flops = flops_of_thread();
    double total = flops->total ? *flops->total : 0;
    if (quiet_bits(total) == quiet_bits(flops->charged))
        return;
    double added = quiet_subtract(total, flops->charged);
    // PetscFinalize sets the total back to zero.
    if (quiet_is_positive(added))
        nestprof_add_flops(added);
    flops->charged = total;
}

static void start_timer(const struct entry *entry) {
    if (entry->timed && entry->event == NO_EVENT)
        nestprof_stage_push(names->stages[entry->stage]);
    else if (entry->timed)
        nestprof_enter(names->event_timers[entry->event]);
}

static void stop_timer(const struct entry *entry) {
    if (entry->timed && entry->event == NO_EVENT)
        nestprof_stage_pop();
    else if (entry->timed)
        nestprof_leave(names->event_timers[entry->event]);
}

static void open_entry(struct entry entry) {
    log_charge_flops();
    if (append(&opened, entry))
        start_timer(&entry);
}

// What began inside the entry and outlasts it goes on under the entry's parent. Each timer gets its
// own end, so the runtime never takes one for abandoned, at whatever stack depth it began.
static bool close_entry(int index) {
    if (index < 0)
        return false;
    log_charge_flops();
    for (int inner = opened.count - 1; inner >= index; inner--)
        stop_timer(&opened.items[inner]);
    remove_at(&opened, index);
    for (; index < opened.count; index++) {
        start_timer(&opened.items[index]);
        if (opened.items[index].timed)
            nestprof_private_continue_call();
    }
    return true;
}

// PETSc's functions often call one another under one event, which its log counts once.
static bool continues_open_event(int event) {
    return opened.count && opened.items[opened.count - 1].event == event;
}

void log_begin(int event) {
    if (event < 0)
        return;
    bool timed = event < MAX_EVENTS && names && names->event_timers[event] &&
                 !continues_open_event(event) && find_mute(event) < 0;
    open_entry((struct entry){.event = event, .timed = timed});
}

bool log_end(int event) {
    return event >= 0 && close_entry(innermost(event));
}

void log_push_stage(int stage) {
    bool timed = stage >= 0 && stage < MAX_STAGES && names && names->stages[stage];
    open_entry((struct entry){.event = NO_EVENT, .stage = stage, .timed = timed});
}

void log_pop_stage(void) {
    close_entry(innermost(NO_EVENT));
}

void log_object_created(void) {
    nestprof_count("objects", 1);
}

void log_mute(int event) {
    append(&muted, (struct entry){.event = event, .stage = current_stage()});
}

void log_unmute(int event) {
    int index = find_mute(event);
    if (index >= 0)
        remove_at(&muted, index);
}

// Also for a program that exits without PetscFinalize: this runs before the runtime's own end.
__attribute__((destructor)) void log_close(void) {
    if (flops)
        log_charge_flops();
    while (opened.count)
        stop_timer(&opened.items[--opened.count]);
    muted.count = 0;
}
