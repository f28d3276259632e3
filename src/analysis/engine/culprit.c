#include "analysis/engine/culprit.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/node_facts.h"
#include "base/text.h"
#include "base/words.h"
#include "names/allocators.h"
#include "names/python.h"
#include "names/regions.h"

#include <string.h>

static bool has_name(const struct profile *profile, uint32_t frame) {
    return frame != NO_ID && function_of(profile, frame)->kind != KIND_NAMELESS;
}

struct trail {
    struct culprit culprit;
    uint32_t counted_call; // the frame of the MPI call that a sample's path begins with, or NO_ID
    bool settled;
    bool below_script; // the path has Python of the user's own
    bool in_package;   // and has since left it for what is installed
};

static bool is_users(const struct profile *profile, const struct function *function,
                     struct role role) {
    return role.owner == OWNER_USER && !strstr(text_of(profile, function->name), "@plt") &&
           (function->kind != KIND_NAMELESS || function->module != NO_ID);
}

// The stub that starts an installed command is not where its code is.
static bool is_script(const struct profile *profile, const struct function *function,
                      struct role role) {
    const char *path = text_of(profile, function->file);
    bool is_stub = !strcmp(text_of(profile, function->name), "<module>") && *path != '<' &&
                   !ends_with(path, ".py");
    return role.owner == OWNER_USER && !role.of_package && !is_stub;
}

// A library that has a version in its name and no lines, as zlib's, was not built by the user.
static void follow_python(struct trail *trail, const struct profile *profile, uint32_t frame,
                          struct role role) {
    const struct function *function = function_of(profile, frame);
    // A package may run text that it has made, as dataclasses do.
    if (trail->in_package && *text_of(profile, function->file) == '<')
        return;
    if (is_python(profile, function) && is_script(profile, function, role)) {
        trail->below_script = true;
        trail->in_package = false;
    } else if (trail->below_script && role.owner == OWNER_USER && function->module != NO_ID) {
        bool is_released = strstr(module_name(profile, function->module), ".so.") &&
                           !profile->frames.items[frame].line;
        bool is_from_script = trail->culprit.frame != NO_ID &&
                              is_python(profile, function_of(profile, trail->culprit.frame));
        trail->in_package |= role.of_package || (is_released && is_from_script);
    }
}

// On a path without a script, as a pool's thread has, a package's Python says more than its
// insides.
static bool holds_for_python(const struct query *query, struct culprit culprit,
                             const struct function *function, struct role role) {
    const struct profile *profile = query->profile;
    return is_of_heap(query_metric(query)->meaning) && role.of_package &&
           !is_python(profile, function) && culprit.frame != NO_ID &&
           is_python(profile, function_of(profile, culprit.frame));
}

static struct trail follow(struct trail trail, const struct query *query, uint32_t frame,
                           struct role role) {
    const struct function *function = function_of(query->profile, frame);
    struct culprit *culprit = &trail.culprit;
    if (function->kind == KIND_MPI) {
        culprit->call = trail.counted_call = frame;
        trail.settled = query->timed; // a timer's call is below its caller, a sample's above
    } else if (!is_code(function)) {
        return trail;
    } else if (!strcmp(text_of(query->profile, function->name), PYTHON_GIL)) {
        culprit->call = frame;
    } else if (is_users(query->profile, function, role)) {
        follow_python(&trail, query->profile, frame, role);
        if (trail.in_package || holds_for_python(query, *culprit, function, role))
            return trail;
        if (function->kind == KIND_FUNCTION || !has_name(query->profile, culprit->frame))
            *culprit = (struct culprit){frame, trail.counted_call};
    } else if (role.owner != OWNER_USER) {
        // Without a caller, the frames that start a thread are not what it called.
        if (culprit->call == NO_ID && (culprit->frame != NO_ID || role.activity != ACTIVITY_WORK))
            culprit->call = frame;
        trail.settled =
            role.covers_callees || (trail.counted_call != NO_ID && role.owner == OWNER_SERVICE);
    }
    return trail;
}

static void disown_containers(struct role *roles, const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (is_container_routine(text_of(profile, profile->functions.items[i].name)))
            roles[i].owner = OWNER_SYSTEM;
}

static void *find_culprits(const struct query *query) {
    size_t count = query->table->nodes.count;
    AUTO_FREE struct role *roles = roles_of(query);
    if (is_of_heap(query_metric(query)->meaning))
        disown_containers(roles, query->profile);
    AUTO_FREE struct trail *trails = allocate(count, sizeof *trails);
    struct culprit *culprits = allocate(count, sizeof *culprits);
    culprits[ROOT_NODE] = (struct culprit){NO_ID, NO_ID};
    trails[ROOT_NODE] = (struct trail){culprits[ROOT_NODE], .counted_call = NO_ID};
    for (size_t i = 1; i < count; i++) {
        struct node node = query->table->nodes.items[i];
        struct role role = roles[query->profile->frames.items[node.frame].function];
        trails[i] = trails[node.parent];
        if (!trails[i].settled)
            trails[i] = follow(trails[i], query, node.frame, role);
        culprits[i] = trails[i].culprit;
    }
    return culprits;
}

struct culprit *culprits_of(const struct query *query) {
    size_t size = query->table->nodes.count * sizeof(struct culprit);
    return memcpy(reallocate(NULL, size, 1), node_facts(query, find_culprits), size);
}

char *culprit_name(const struct query *query, struct culprit culprit) {
    if (culprit.frame == NO_ID)
        return NULL;
    const char *name = query_name(query, function_of(query->profile, culprit.frame));
    return copy_bytes(name, region_holder_size(name) ?: strlen(name));
}

// libc's functions may jump to their insides, and leave no frame of their own.
static const char *public_routine(const char *name) {
    name = libc_routine(name);
    if (text_starts_with(name, "new_sem_wait"))
        return "sem_wait";
    return strcmp(name, "pthread_clockjoin_ex") ? name : "pthread_join";
}

char *culprit_call(const struct query *query, struct culprit culprit) {
    const struct profile *profile = query->profile;
    if (culprit.call == NO_ID)
        return NULL;
    const struct function *function = function_of(profile, culprit.call);
    const char *name = text_of(profile, function->name);
    const char *file = module_name(profile, function->module);
    if (function->kind == KIND_NAMELESS && file)
        return copy_text(file);
    if (mpi_routine(name))
        name += *name == 'P' || *name == 'p';
    else if (file && (text_starts_with(file, "libc.") || text_starts_with(file, "libc-")))
        name = public_routine(name);
    return copy_bytes(name, strcspn(name, "@"));
}

bool is_plumbing(const struct label *label) {
    if (label->is_python)
        return python_is_standard(label->file);
    return role_of_library(label->module).plumbing ||
           (label->kind == ROW_FUNCTION && role_of_function(label->name).plumbing);
}

// The share of its time that is excess.
static double particularity(const struct suspect *suspect) {
    return suspect->total > 0 ? suspect->excess / suspect->total : 0;
}

static bool explains_better(const struct suspect *caller, const struct suspect *callee) {
    if (caller->plumbing || caller->label->kind == ROW_OTHER)
        return false;
    if (callee->plumbing)
        return true;
    if (!strcmp(caller->label->name, "main"))
        return false;
    // An inlined helper and the function around it are one and the same to the eye.
    if (callee->inlined && caller->total < 1.1 * callee->total)
        return true;
    return particularity(caller) >
           0.05 + (particularity(callee) > 0 ? particularity(callee) * 1.1 : 0);
}

uint32_t culprit_on_path(const struct paths *paths, uint32_t path, const struct suspect *suspects) {
    uint32_t culprit = paths->group.items[path];
    while ((path = paths->parent.items[path]) != NO_ID)
        if (explains_better(&suspects[paths->group.items[path]], &suspects[culprit]))
            culprit = paths->group.items[path];
    return culprit;
}
