#include "analysis/engine/folding.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/culprit.h"
#include "analysis/engine/node_facts.h"
#include "analysis/engine/pasted_names.h"
#include "base/text.h"
#include "names/regions.h"

#include <ctype.h>
#include <string.h>

// Where a frame lies. A user's callback, or a region's body, is outside again.
enum scope {
    OUTSIDE,
    IN_BINDING, // Fortran's, on the way to the routine for C, whose name the counts have
    IN_MPI_CALL,
    IN_MPI_INIT, // which calls nothing of the user's, but loads all sorts of libraries
    IN_OPENMP,
};

struct place {
    uint8_t scope;
    bool internal; // as opposed to the frame that enters the scope
};

static bool is_c_routine(const char *name) {
    const char *routine = mpi_routine(name);
    return routine && isupper((unsigned char)routine[0]) && !isupper((unsigned char)routine[1]);
}

static enum scope scope_entered_by(const struct profile *profile, const struct function *function,
                                   enum owner owner) {
    const char *name = text_of(profile, function->name);
    if (owner != OWNER_SERVICE)
        return owner == OWNER_OPENMP ? IN_OPENMP : OUTSIDE;
    if (is_c_routine(name))
        return text_starts_with(mpi_routine(name), "Init") ? IN_MPI_INIT : IN_MPI_CALL;
    if (mpi_routine(name))
        return IN_BINDING;
    // A tail call can remove the routine's own frame.
    bool in_libmpi = function->module != NO_ID &&
                     text_starts_with(module_name(profile, function->module), "libmpi");
    return in_libmpi ? IN_MPI_CALL : OUTSIDE;
}

// A region's body that ends in a call of memset leaves no frame between the runtime and libc.
static bool stays_in(enum scope scope, enum owner owner, enum activity activity) {
    if (scope == IN_OPENMP)
        return owner == OWNER_OPENMP || (owner == OWNER_SYSTEM && activity != ACTIVITY_WORK);
    return scope == IN_MPI_INIT ||
           (scope != OUTSIDE && (owner == OWNER_SERVICE || owner == OWNER_SYSTEM));
}

// Memory is held by the user's function that asked for it, and not by the allocator or container.
static void mark_below_holders(struct place *places, const struct query *query) {
    AUTO_FREE struct culprit *culprits = culprits_of(query);
    for (size_t i = 1; i < query->table->nodes.count; i++)
        places[i].internal |=
            culprits[i].frame != NO_ID && culprits[i].frame != query->table->nodes.items[i].frame;
}

static void *find_places(const struct query *query) {
    const struct profile *profile = query->profile;
    const struct table *table = query->table;
    struct place *places = allocate(table->nodes.count, sizeof *places);
    if (table->shape != SHAPE_TREE)
        return places;
    AUTO_FREE struct role *roles = roles_of(query);
    AUTO_FREE uint8_t *activities = activities_of(query, ALL_ACTIVITIES);
    for (size_t i = 1; i < table->nodes.count; i++) {
        struct node node = table->nodes.items[i];
        uint32_t id = profile->frames.items[node.frame].function;
        const struct function *function = &profile->functions.items[id];
        const char *name = text_of(profile, function->name);
        enum scope above = places[node.parent].scope;
        if (!is_code(function) || !strcmp(name, OWN_FUNCTION))
            places[i].scope = above;
        else if (stays_in(above, roles[id].owner, activities[i]) &&
                 !(above == IN_BINDING && is_c_routine(name)))
            places[i] = (struct place){above, .internal = true};
        else
            places[i].scope = scope_entered_by(profile, function, roles[id].owner);
    }
    if (is_of_heap(query_metric(query)->meaning))
        mark_below_holders(places, query);
    return places;
}

// A stub, an intrinsic, or a piece of the C++ library that is no call of its own.
static bool is_glue(const struct profile *profile, struct frame frame) {
    const char *name = text_of(profile, profile->functions.items[frame.function].name);
    return strstr(name, "@plt") ||
           ((frame.flags & FRAME_INLINED) &&
            (text_starts_with(name, "std::") || text_starts_with(name, "__gnu_cxx::") ||
             text_starts_with(name, "_mm")));
}

static void fold_helpers(struct groups *groups, const struct query *query) {
    const struct profile *profile = query->profile;
    const struct node *nodes = query->table->nodes.items;
    AUTO_FREE bool *of_system = allocate(profile->modules.count, sizeof *of_system);
    AUTO_FREE bool *in_system = allocate(query->table->nodes.count, sizeof *in_system);
    groups->of_helper = allocate(query->table->nodes.count, sizeof *groups->of_helper);
    groups->of_helper[ROOT_NODE] = NO_ID;
    for (uint32_t i = 0; i < profile->modules.count; i++)
        of_system[i] = role_of_library(module_name(profile, i)).owner == OWNER_SYSTEM;
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        const struct function *function = function_of(profile, nodes[i].frame);
        in_system[i] = function->module != NO_ID && of_system[function->module];
        bool helps = nodes[i].parent != ROOT_NODE &&
                     ((in_system[i] && in_system[nodes[i].parent]) ||
                      is_glue(profile, profile->frames.items[nodes[i].frame]));
        groups->of_helper[i] =
            helps && function->kind != KIND_NAMELESS ? groups->of_node[i] : NO_ID;
        if (helps)
            groups->of_node[i] = NO_ID;
    }
}

static struct label label_of_nameless(struct listing *listing, const char *module,
                                      const char *caller) {
    const char *name = caller ? listing_text(listing, "[%s] below %s", module, caller)
                              : listing_text(listing, "[%s]", module);
    return (struct label){
        .name = name, .full_name = name, .module = module, .function = NO_ID, .nameless = true};
}

static void sum_nameless(struct groups *groups, const struct query *query, const struct role *roles,
                         struct listing *listing) {
    const struct table *table = query->table;
    AUTO(id_map_free) struct id_map sums = {0};
    // By node: the nearest step at or above it, and the nearest with a telling name.
    AUTO_FREE uint32_t *step = allocate(table->nodes.count, sizeof *step);
    AUTO_FREE uint32_t *named = allocate(table->nodes.count, sizeof *named);
    // By group, of those there are so far.
    AUTO_FREE bool *is_region = allocate(groups->labels.count, sizeof *is_region);
    for (size_t i = 0; i < groups->labels.count; i++)
        is_region[i] = region_holder_size(groups->labels.items[i].name);
    step[ROOT_NODE] = named[ROOT_NODE] = NO_ID;
    for (size_t i = 1; i < table->nodes.count; i++) {
        uint32_t parent = table->shape == SHAPE_TREE ? table->nodes.items[i].parent : ROOT_NODE;
        uint32_t id = query->profile->frames.items[table->nodes.items[i].frame].function;
        const struct function *function = &query->profile->functions.items[id];
        uint32_t *group = &groups->of_node[i], caller = named[i] = named[parent];
        if (*group != NO_ID && function->kind == KIND_NAMELESS && function->module != NO_ID) {
            *group = id_map_intern(&sums, id_pair(function->module, caller),
                                   (uint32_t)groups->labels.count);
            if (*group == groups->labels.count) {
                struct label label =
                    label_of_nameless(listing, module_name(query->profile, function->module),
                                      caller == NO_ID ? NULL : groups->labels.items[caller].name);
                VECTOR_PUSH(groups->labels, label);
            }
            *group = *group == step[parent] ? NO_ID : *group;
        } else if (*group != NO_ID && function->kind == KIND_FUNCTION &&
                   roles[id].owner != OWNER_SYSTEM && roles[id].owner != OWNER_OPENMP &&
                   !is_region[*group]) {
            named[i] = *group;
        }
        step[i] = *group == NO_ID ? step[parent] : *group;
    }
}

void groups_fold(struct groups *groups, const struct query *query, struct listing *listing) {
    const struct selection *selection = query->selection;
    bool of_functions = selection->grouping == BY_FUNCTION || selection->grouping == BY_CALLER;
    bool of_source = selection->grouping == BY_LINE || selection->grouping == BY_FILE ||
                     selection->grouping == BY_CLASS || selection->grouping == BY_MODULE;
    if (selection->folding == FOLD_NOTHING || query->timed ||
        !(of_functions || (of_source && is_of_heap(query_metric(query)->meaning))))
        return;
    const struct place *places = node_facts(query, find_places);
    for (size_t i = 1; i < query->table->nodes.count; i++)
        if (places[i].internal)
            groups->of_node[i] = NO_ID;
    if (selection->folding != FOLD_DETAILS || !of_functions)
        return;
    if (query->table->shape == SHAPE_TREE)
        fold_helpers(groups, query);
    AUTO_FREE struct role *roles = roles_of(query);
    sum_nameless(groups, query, roles, listing);
}

enum {
    SEEN_INSIDE = 1,
    SEEN_OUTSIDE = 2,
};

static unsigned where_found(const struct query *query, const uint8_t *seen,
                            const struct pattern *pattern) {
    unsigned found = 0;
    for (size_t i = 0; pattern && i < query->profile->functions.count; i++)
        if (seen[i] &&
            pattern_matches(pattern, query_name(query, &query->profile->functions.items[i])))
            found |= seen[i];
    return found;
}

bool names_an_internal(const struct query *query, const char *expression) {
    const struct profile *profile = query->profile;
    const struct place *places = node_facts(query, find_places);
    AUTO_FREE uint8_t *seen = allocate(profile->functions.count, 1);
    for (size_t i = 1; i < query->table->nodes.count; i++)
        seen[profile->frames.items[query->table->nodes.items[i].frame].function] |=
            places[i].internal ? SEEN_INSIDE : SEEN_OUTSIDE;
    bool named = false;
    for (const char *rest = expression; rest && !named;) {
        struct alternative part = alternative_next(&rest);
        AUTO_FREE char *text = format_text("%s%.*s%s", part.at_start ? "^" : "", (int)part.size,
                                           part.text, part.at_end ? "$" : "");
        struct error ignored;
        struct pattern *pattern = pattern_new(text, &ignored);
        named = where_found(query, seen, pattern) == SEEN_INSIDE;
        pattern_free(pattern);
    }
    return named;
}
