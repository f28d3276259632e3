#include "rundir/tables/library_callers.h"

#include "names/activity.h"
#include "names/python.h"

#define NEARLY_ALL 0.9

void library_callers_note(struct library_callers *callers, const struct table *table,
                          struct seen_call seen) {
    callers->table = table;
    if (seen.timer && seen.ns > 0)
        VECTOR_PUSH(callers->seen, seen);
}

static enum owner owner_of(const struct profile *profile, const struct function *function) {
    const char *name = function->kind == KIND_FUNCTION ? text_of(profile, function->name) : "";
    return is_python(profile, function)
               ? OWNER_USER
               : role_of(name, module_name(profile, function->module) ?: "").owner;
}

static bool is_users(const struct profile *profile, const struct function *function) {
    const char *path = module_path(profile, function->module) ?: "";
    return function->kind == KIND_FUNCTION && *path && owner_of(profile, function) == OWNER_USER &&
           !python_is_installed(path) && !python_is_standard(path);
}

static bool has_function(const struct profile *profile, const struct table *table, uint32_t node,
                         const struct function *function) {
    while (node != ROOT_NODE && function_of(profile, table->nodes.items[node].frame) != function)
        node = table->nodes.items[node].parent;
    return node != ROOT_NODE;
}

// With no function, of all the timer's stacks.
static double ns_under(const struct library_callers *callers, const struct profile *profile,
                       arena_ref timer, const struct function *function) {
    double ns = 0;
    for (size_t i = 0; i < callers->seen.count; i++) {
        const struct seen_call *seen = &callers->seen.items[i];
        if (seen->timer == timer &&
            (!function || has_function(profile, callers->table, seen->node, function)))
            ns += seen->ns;
    }
    return ns;
}

uint32_t library_caller_of(const struct library_callers *callers, struct profile *profile,
                           arena_ref timer, uint32_t direct) {
    if (owner_of(profile, function_of(profile, direct)) != OWNER_SERVICE)
        return direct;
    struct seen_call longest = {.node = ROOT_NODE};
    for (size_t i = 0; i < callers->seen.count; i++)
        if (callers->seen.items[i].timer == timer && callers->seen.items[i].ns > longest.ns)
            longest = callers->seen.items[i];
    double enough = NEARLY_ALL * ns_under(callers, profile, timer, NULL);
    bool outside = false; // the library; what MPI itself calls may be unknown to the table of roles
    for (uint32_t at = longest.node; at != ROOT_NODE; at = callers->table->nodes.items[at].parent) {
        uint32_t id = profile->frames.items[callers->table->nodes.items[at].frame].function;
        const struct function *function = &profile->functions.items[id];
        outside |= function->module == function_of(profile, direct)->module;
        if (outside && is_users(profile, function) &&
            ns_under(callers, profile, timer, function) >= enough)
            return profile_frame(profile, (struct frame){.function = id});
    }
    return direct;
}

void library_callers_free(struct library_callers *callers) {
    VECTOR_FREE(callers->seen);
}
