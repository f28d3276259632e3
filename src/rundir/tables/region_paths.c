#include "rundir/tables/region_paths.h"

#include "base/text.h"
#include "names/activity.h"
#include "names/regions.h"

#include <string.h>

enum part {
    RUNTIME = 1,
    ENTRY = 2,  // of the runtime, for compiled code
    FORK = 4,   // of the runtime: what it calls is a region, and no task
    SYSTEM = 8, // what the runtime calls for itself, or what starts a thread
    REGION = 16,
    TIMED = 32,
    TASKING = 64, // of the runtime: may run a task outside any region
};

struct region_site {
    uint32_t node;
    uint32_t region;  // a frame, or NO_ID
    uint32_t ending;  // the same, made up for want of any other
    bool is_made_up;  // named after the site, since no stack had the region's own frame
    bool has_several; // its waiting cannot be given to one region
    double time;
};

// The frames of the runtime from `start` up to `end` on the present path.
struct passage {
    size_t start, end;
    bool starts_thread, has_body, forks;
    bool in_region; // an earlier one had a body
};

static bool is_system(const char *name, const char *library) {
    static const char *const libraries[] = {"libc.", "libc-", "libpthread",
                                            "libdl", "ld-",   "[vdso]"};
    for (size_t i = 0; library && i < COUNT_OF(libraries); i++)
        if (text_starts_with(library, libraries[i]))
            return true;
    return !strcmp(name, OWN_FUNCTION) || !strcmp(name, "free") ||
           role_of_function(name).activity == ACTIVITY_ALLOCATING;
}

static unsigned parts_of_function(const struct profile *profile, const struct function *function) {
    if (!is_code(function))
        return is_timed(function->kind) ? TIMED | SYSTEM : SYSTEM;
    const char *name = text_of(profile, function->name);
    const char *library = module_name(profile, function->module);
    if (!is_openmp_runtime(name, library))
        return is_region_name(name) ? REGION : is_system(name, library) ? SYSTEM : 0;
    bool forks = (text_starts_with(name, "GOMP_parallel") && !strstr(name, "_end")) ||
                 !strcmp(name, "__kmp_invoke_microtask");
    bool enters = text_starts_with(name, "GOMP_") || text_starts_with(name, "__kmpc_");
    return RUNTIME | (enters && strstr(name, "task") ? TASKING : 0U) | (forks ? FORK : 0U) |
           (enters ? ENTRY : 0U);
}

void function_parts_update(struct function_parts *parts, const struct profile *profile) {
    while (parts->flags.count < profile->functions.count) {
        unsigned flags = parts_of_function(profile, &profile->functions.items[parts->flags.count]);
        parts->any_runtime |= (flags & RUNTIME) != 0;
        VECTOR_PUSH(parts->flags, (uint8_t)flags);
    }
}

static uint32_t frame_at(const struct region_paths *paths, size_t step) {
    return paths->table->nodes.items[paths->nodes.items[step]].frame;
}

static uint32_t function_in(const struct region_paths *paths, uint32_t frame) {
    return paths->profile->frames.items[frame].function;
}

static bool is(const struct region_paths *paths, uint32_t frame, unsigned parts) {
    function_parts_update(paths->parts, paths->profile);
    return (paths->parts->flags.items[function_in(paths, frame)] & parts) != 0;
}

// False if the runtime is not on it.
static bool load_path(struct region_paths *paths, uint32_t leaf) {
    const struct node *nodes = paths->table->nodes.items;
    size_t depth = 0;
    bool any = false;
    for (uint32_t node = leaf; node != ROOT_NODE; node = nodes[node].parent, depth++)
        any |= is(paths, nodes[node].frame, RUNTIME);
    VECTOR_RESERVE(paths->nodes, depth);
    paths->nodes.count = depth;
    for (uint32_t node = leaf; node != ROOT_NODE; node = nodes[node].parent)
        paths->nodes.items[--depth] = node;
    return any;
}

// Moves to the next one, from zero.
static bool next_passage(const struct region_paths *paths, struct passage *passage) {
    size_t step = passage->end, count = paths->nodes.count;
    bool at_start = !step;
    passage->in_region |= passage->has_body;
    for (; step < count && !is(paths, frame_at(paths, step), RUNTIME); step++)
        at_start &= is(paths, frame_at(paths, step), SYSTEM);
    if (step == count)
        return false;
    passage->start = step;
    passage->starts_thread = !step || (at_start && !is(paths, frame_at(paths, step), ENTRY));
    while (step < count && is(paths, frame_at(paths, step), RUNTIME))
        step++;
    passage->end = step;
    passage->has_body = step < count && !is(paths, frame_at(paths, step), SYSTEM);
    passage->forks = passage->has_body && is(paths, frame_at(paths, step - 1), FORK);
    return true;
}

static struct region_site *site_before(struct region_paths *paths, struct passage passage) {
    uint32_t node = paths->nodes.items[passage.start - 1];
    uint32_t id = id_map_intern(&paths->site_of, node, (uint32_t)paths->sites.count);
    if (id == paths->sites.count)
        VECTOR_PUSH(paths->sites,
                    (struct region_site){.node = node, .region = NO_ID, .ending = NO_ID});
    return &paths->sites.items[id];
}

static uint32_t at_directive(const struct region_paths *paths, uint32_t body) {
    struct frame frame = paths->profile->frames.items[body];
    frame.line = region_line(frame_name(paths->profile, body));
    return profile_frame(paths->profile, frame);
}

static text_id holder_text(struct profile *profile, text_id name) {
    const char *text = text_of(profile, name);
    size_t size = region_holder_size(text);
    return size ? profile_take_text(profile, copy_bytes(text, size)) : name;
}

static struct function holder_of(struct profile *profile, uint32_t frame) {
    struct function function = *function_of(profile, frame);
    function.name = holder_text(profile, function.name);
    function.full_name = holder_text(profile, function.full_name);
    return function;
}

// A stripped program's regions differ in their addresses.
static uint32_t region_named_after_site(const struct region_paths *paths, struct passage passage) {
    struct profile *profile = paths->profile;
    uint32_t site = frame_at(paths, passage.start - 1), body = frame_at(paths, passage.end);
    const char *offset = passage.forks && function_of(profile, body)->kind == KIND_NAMELESS
                             ? strrchr(frame_name(paths->profile, body), '+')
                             : NULL;
    AUTO_FREE char *mark = copy_text(offset ? offset : "");
    struct frame frame = profile->frames.items[site];
    struct function function = holder_of(profile, site);
    function.kind = KIND_FUNCTION;
    function.name =
        profile_take_text(profile, region_name(text_of(profile, function.name), frame.line, mark));
    if (function.full_name)
        function.full_name = profile_take_text(
            profile, region_name(text_of(profile, function.full_name), frame.line, mark));
    frame.function = profile_function(profile, function);
    frame.flags = 0;
    return profile_frame(profile, frame);
}

static bool has_line(const struct region_paths *paths, const struct region_site *site) {
    return paths->profile->frames.items[paths->table->nodes.items[site->node].frame].line != 0;
}

static void note_region(struct region_paths *paths, struct region_site *site, uint32_t region,
                        bool is_made_up) {
    if (site->region != NO_ID && function_in(paths, site->region) != function_in(paths, region))
        site->has_several |= site->is_made_up == is_made_up || !has_line(paths, site);
    if (site->region == NO_ID || (site->is_made_up && !is_made_up)) {
        site->region = region;
        site->is_made_up = is_made_up;
    }
}

static void note_work(struct region_paths *paths, uint32_t body) {
    uint32_t id =
        id_map_intern(&paths->worked_of, function_in(paths, body), (uint32_t)paths->worked.count);
    if (id == paths->worked.count)
        VECTOR_PUSH(paths->worked, at_directive(paths, body));
}

void region_paths_survey(struct region_paths *paths, uint32_t node, double time) {
    if (!load_path(paths, node))
        return;
    for (struct passage passage = {0}; next_passage(paths, &passage);) {
        uint32_t body = passage.has_body ? frame_at(paths, passage.end) : NO_ID;
        bool is_named = passage.has_body && is(paths, body, REGION);
        if (passage.starts_thread) {
            if (is_named)
                note_work(paths, body);
            continue;
        }
        struct region_site *site = site_before(paths, passage);
        site->time += time;
        // A thread may be seen in a region only as it runs the tasks that are left at its end.
        bool ends_region = passage.has_body && !passage.in_region && site->region == NO_ID &&
                           !is(paths, frame_at(paths, passage.start), TASKING);
        if (ends_region && !passage.forks)
            site->ending = region_named_after_site(paths, passage);
        if (passage.forks)
            note_region(paths, site,
                        is_named ? at_directive(paths, body)
                                 : region_named_after_site(paths, passage),
                        !is_named);
    }
}

// Whether the frame is the place where the region is started.
static bool starts(const struct region_paths *paths, uint32_t site, uint32_t region) {
    struct profile *profile = paths->profile;
    struct frame call = profile->frames.items[site], directive = profile->frames.items[region];
    return (call.line && call.line == directive.line && call.file == directive.file) ||
           holder_of(profile, site).name == holder_of(profile, region).name;
}

static uint32_t frame_of_site(const struct region_paths *paths, const struct region_site *site) {
    return paths->table->nodes.items[site->node].frame;
}

// A thread that starts a region and has no work in it is only ever seen waiting for its end. That
// is at the directive's line, or else where the region's holder waits longest.
static void find_site_of(struct region_paths *paths, uint32_t region) {
    struct region_site *sites = paths->sites.items, *end = sites + paths->sites.count, *best = NULL;
    uint32_t line = paths->profile->frames.items[region].line;
    bool is_known = false, best_at_line = false;
    for (struct region_site *site = sites; site < end; site++) {
        uint32_t frame = frame_of_site(paths, site);
        is_known |=
            site->region != NO_ID && function_in(paths, site->region) == function_in(paths, region);
        if (site->region != NO_ID || is(paths, frame, REGION) || !starts(paths, frame, region))
            continue;
        bool at_line = line && paths->profile->frames.items[frame].line == line;
        if (!best || (at_line == best_at_line ? site->time > best->time : at_line)) {
            best = site;
            best_at_line = at_line;
        }
    }
    for (struct region_site *site = sites; best && (best_at_line || !is_known) && site < end;
         site++)
        if (site->region == NO_ID && frame_of_site(paths, site) == frame_of_site(paths, best))
            site->region = region;
}

void region_paths_settle(struct region_paths *paths) {
    for (size_t i = 0; paths->sites.count && i < paths->worked.count; i++)
        find_site_of(paths, paths->worked.items[i]);
}

static void add_step(struct region_paths *paths, uint32_t frame, bool is_body) {
    struct profile *profile = paths->profile;
    struct path_step *last =
        paths->steps.count ? &paths->steps.items[paths->steps.count - 1] : NULL;
    // Clang's body may call a twin that has its debug information.
    if (last && !is_body && is(paths, frame, REGION) && is(paths, last->frame, REGION)) {
        struct frame twin = profile->frames.items[frame];
        twin.function = function_in(paths, last->frame);
        last->frame = profile_frame(profile, twin);
    } else {
        VECTOR_PUSH(paths->steps, (struct path_step){frame, is_body});
    }
}

static void add_holder(struct region_paths *paths, uint32_t region) {
    if (paths->steps.count &&
        starts(paths, paths->steps.items[paths->steps.count - 1].frame, region))
        return;
    struct frame frame = paths->profile->frames.items[region];
    frame.function = profile_function(paths->profile, holder_of(paths->profile, region));
    add_step(paths, profile_frame(paths->profile, frame), false);
}

// The region that a passage belongs to, where no frame after it says so; or NO_ID.
static uint32_t unseen_region(struct region_paths *paths, struct passage passage) {
    const struct region_site *site = site_before(paths, passage);
    if (!site->has_several)
        return site->region == NO_ID ? site->ending : site->region;
    return passage.forks ? region_named_after_site(paths, passage) : NO_ID;
}

// Returns the first step that is still to be copied.
static size_t add_passage(struct region_paths *paths, struct passage passage) {
    uint32_t body = passage.has_body ? frame_at(paths, passage.end) : NO_ID;
    uint32_t region = NO_ID;
    if ((passage.forks || (passage.starts_thread && passage.has_body)) && is(paths, body, REGION))
        add_holder(paths, at_directive(paths, body));
    else if (passage.starts_thread)
        for (size_t step = passage.start; step < passage.end; step++)
            add_step(paths, frame_at(paths, step), false);
    else
        region = unseen_region(paths, passage);
    if (region != NO_ID) {
        add_holder(paths, region);
        add_step(paths, region, true);
    }
    if (!passage.has_body)
        return passage.starts_thread ? passage.end : passage.start;
    if (passage.starts_thread)
        paths->first_body = paths->steps.count;
    add_step(paths, body, true);
    return passage.end + 1;
}

bool region_paths_rewrite(struct region_paths *paths, uint32_t node) {
    if (!load_path(paths, node))
        return false;
    paths->steps.count = paths->first_body = paths->timers = 0;
    while (is(paths, frame_at(paths, paths->timers), TIMED))
        paths->timers++;
    size_t step = 0;
    for (struct passage passage = {0}; next_passage(paths, &passage);) {
        for (; step < passage.start; step++)
            add_step(paths, frame_at(paths, step), false);
        step = add_passage(paths, passage);
    }
    for (; step < paths->nodes.count; step++)
        add_step(paths, frame_at(paths, step), false);
    return true;
}

void region_paths_free(struct region_paths *paths) {
    VECTOR_FREE(paths->sites);
    VECTOR_FREE(paths->worked);
    VECTOR_FREE(paths->nodes);
    VECTOR_FREE(paths->steps);
    id_map_free(&paths->site_of);
    id_map_free(&paths->worked_of);
}
