#include "analysis/files/file_map.h"

#include "analysis/engine/activities.h"
#include "analysis/files/numbered.h"
#include "model/states.h"

// What a path has shown so far.
struct access {
    text_id path;
    uint32_t size;
    enum operation operation;
    enum way way;
    bool is_request;
    bool in_library; // below a counted call, whose frame is above the user's too
    bool in_kernel;  // else it is the user time of libc's wrapper
};

// What the samples show of one kind of call from one line of the user's.
struct site {
    text_id path;
    bool several_files;
};

// How one kind of MPI-IO came to a file.
struct mpi_use {
    bool through_library;
    bool seen, several_users; // in the samples
    uint32_t user;
};

struct file_use {
    struct mpi_use by_operation[OPERATION_COUNT];
};

struct mapper {
    struct file_map *map;
    const struct profile *profile;
    struct numbered_files numbered;
    struct id_map file_of, user_of, row_of;
    struct dictionary pieces;
    VECTOR(struct file_use) uses; // by file
};

// The nodes of one query.
struct paths_seen {
    const struct query *query;
    size_t count;
    struct access *accesses;
    struct culprit *culprits;
    uint8_t *activities;
};

static bool is_mpi(enum way way) {
    return way >= WAY_INDEPENDENT;
}

static struct access step_down(const struct profile *profile, struct access access,
                               uint32_t frame_id, struct role role) {
    struct frame frame = profile->frames.items[frame_id];
    const struct function *function = function_of(profile, frame_id);
    const char *name = text_of(profile, function->name);
    if (function->kind == KIND_FILE) {
        access.path = access.path ?: function->name;
        access.size = frame.line;
    } else if (is_mpi(access.way)) {
        access.in_library |= role.owner == OWNER_SERVICE;
    } else if (role.activity == ACTIVITY_FILES && role.covers_callees) {
        struct mpi_operation mpi = operation_of_mpi(name);
        return (struct access){.path = function->kind == KIND_MPI ? frame.file : NO_TEXT,
                               .operation = mpi.operation,
                               .way = mpi.collective ? WAY_COLLECTIVE : WAY_INDEPENDENT,
                               .is_request = mpi.transfers};
    } else if (function->kind == KIND_STATE) {
        access.way = state_is_on_cpu(state_of_frame(profile, frame_id)) ? WAY_RUNNING : WAY_BLOCKED;
        access.in_kernel = true;
    }
    return access;
}

static bool is_on_files(const struct paths_seen *seen, size_t node) {
    return seen->activities[node] == ACTIVITY_FILES && seen->query->reach[node] == REACH_CHOSEN;
}

// The innermost call of libc that tells.
static void add_libc_operations(struct paths_seen *seen, const struct role *roles) {
    const struct profile *profile = seen->query->profile;
    AUTO_FREE uint8_t *of_function = allocate(profile->functions.count, 1);
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].kind == KIND_FUNCTION)
            of_function[i] = operation_of_libc(text_of(profile, profile->functions.items[i].name));
    for (size_t i = 1; i < seen->count; i++) {
        struct node node = seen->query->table->nodes.items[i];
        uint32_t function = profile->frames.items[node.frame].function;
        bool inherits = roles[function].owner == OWNER_SYSTEM ||
                        is_state_or_file(profile->functions.items[function].kind);
        if (!is_mpi(seen->accesses[i].way))
            seen->accesses[i].operation = of_function[function]
                                              ?: inherits ? seen->accesses[node.parent].operation
                                                          : OPERATION_UNKNOWN;
    }
}

// A timer knows only its direct caller. Where that is a library such as HDF5, the user's function
// has to come from the samples.
static void forget_libraries(const struct profile *profile, struct culprit *culprit) {
    if (culprit->frame == NO_ID)
        return;
    const struct function *caller = function_of(profile, culprit->frame);
    const char *library = module_name(profile, caller->module) ?: "";
    if (role_of(text_of(profile, caller->name), library).owner != OWNER_USER)
        culprit->frame = NO_ID;
}

static struct paths_seen see_paths(struct mapper *mapper, const struct query *query) {
    if (!query)
        return (struct paths_seen){0};
    struct paths_seen seen = {.query = query,
                              .count = query->table->nodes.count,
                              .culprits = culprits_of(query),
                              .activities = activities_of(query, ALL_ACTIVITIES)};
    seen.accesses = allocate(seen.count, sizeof *seen.accesses);
    AUTO_FREE struct role *roles = roles_of(query);
    for (size_t i = 1; i < seen.count; i++) {
        struct node node = query->table->nodes.items[i];
        seen.accesses[i] = step_down(query->profile, seen.accesses[node.parent], node.frame,
                                     roles[query->profile->frames.items[node.frame].function]);
        if (is_on_files(&seen, i) && query->timed)
            forget_libraries(query->profile, &seen.culprits[i]);
        if (is_on_files(&seen, i) && !query->selection->full_names)
            numbered_files_add(&mapper->numbered, text_of(query->profile, seen.accesses[i].path));
    }
    add_libc_operations(&seen, roles);
    return seen;
}

static void paths_seen_free(struct paths_seen *seen) {
    free(seen->accesses);
    free(seen->culprits);
    free(seen->activities);
}

static uint32_t file_named(struct mapper *mapper, text_id text) {
    uint32_t file = id_map_find(&mapper->file_of, text);
    if (file != NO_ID)
        return file;
    const char *path = text_of(mapper->profile, text);
    const struct file_series *series = numbered_files_series(&mapper->numbered, path);
    path = series ? series->pattern : path;
    file = dictionary_intern(&mapper->map->files, path, strlen(path));
    if (file == mapper->uses.count) {
        VECTOR_PUSH(mapper->uses, (struct file_use){0});
        VECTOR_PUSH(mapper->map->files_in, series ? series->files : 1);
    }
    return id_map_intern(&mapper->file_of, text, file);
}

static uint32_t file_at(struct mapper *mapper, const struct paths_seen *seen, size_t node) {
    return file_named(mapper, seen->accesses[node].path);
}

static uint64_t site_at(const struct paths_seen *seen, size_t node) {
    return id_pair(seen->culprits[node].frame, seen->accesses[node].operation);
}

// Not every sample of a call shows its descriptor. It is given to the file that all others of its
// site were on. The wrapper's own time is no time on files where its calls are on none.
static void complete_sites(struct mapper *mapper, struct paths_seen *seen) {
    AUTO(id_map_free) struct id_map site_of = {0};
    VECTOR(struct site) sites = {0};
    VECTOR_RESERVE(sites, 1);
    for (size_t i = 1; i < seen->count; i++) {
        struct access access = seen->accesses[i];
        if (!is_on_files(seen, i) || is_mpi(access.way) || !access.in_kernel)
            continue;
        uint32_t id = id_map_intern(&site_of, site_at(seen, i), (uint32_t)sites.count);
        if (id == sites.count)
            VECTOR_PUSH(sites, (struct site){0});
        struct site *site = &sites.items[id];
        site->path = site->path ?: access.path;
        site->several_files |=
            access.path && file_named(mapper, access.path) != file_named(mapper, site->path);
    }
    for (size_t i = 1; i < seen->count; i++) {
        struct access *access = &seen->accesses[i];
        if (!is_on_files(seen, i) || is_mpi(access->way) || access->path)
            continue;
        uint32_t id = id_map_find(&site_of, site_at(seen, i));
        if (id >= sites.count)
            seen->activities[i] = ACTIVITY_WORK;
        else if (!sites.items[id].several_files && access->operation != OPERATION_UNKNOWN)
            access->path = sites.items[id].path;
    }
    VECTOR_FREE(sites);
}

static uint32_t user_at(struct mapper *mapper, const struct paths_seen *seen, size_t node) {
    struct culprit culprit = seen->culprits[node];
    uint32_t user = id_map_find(&mapper->user_of, culprit.frame);
    if (user != NO_ID)
        return user;
    AUTO_FREE char *name = culprit_name(seen->query, culprit) ?: copy_text("");
    user = dictionary_intern(&mapper->map->users, name, strlen(name));
    return id_map_intern(&mapper->user_of, culprit.frame, user);
}

static uint32_t row_for(struct mapper *mapper, uint32_t file, uint32_t user) {
    uint32_t count = (uint32_t)mapper->map->rows.count;
    uint32_t row = id_map_intern(&mapper->row_of, id_pair(file, user), count);
    if (row == count)
        VECTOR_PUSH(mapper->map->rows, (struct mapped_row){.file = file, .user = user});
    return row;
}

// `user` is NO_ID for a piece of no row.
static uint32_t piece_at(struct mapper *mapper, const struct paths_seen *seen, size_t node,
                         uint32_t user) {
    struct access access = seen->accesses[node];
    uint32_t file = file_at(mapper, seen, node);
    struct piece piece = {.file = file,
                          .row = user == NO_ID ? NO_ID : row_for(mapper, file, user),
                          .user = user_at(mapper, seen, node),
                          .culprit = seen->culprits[node],
                          .size = access.size,
                          .operation = access.operation,
                          .way = access.way,
                          .counted = seen->query->timed,
                          .is_request = access.is_request};
    uint32_t id = dictionary_intern(&mapper->pieces, &piece, sizeof piece);
    if (id == mapper->map->pieces.count)
        VECTOR_PUSH(mapper->map->pieces, piece);
    return id;
}

// Valid until the next call.
static struct mpi_use *use_at(struct mapper *mapper, const struct paths_seen *seen, size_t node) {
    uint32_t file = file_at(mapper, seen, node);
    return &mapper->uses.items[file].by_operation[seen->accesses[node].operation];
}

static void survey_mpi(struct mapper *mapper, const struct paths_seen *seen) {
    for (size_t i = 1; i < seen->count; i++) {
        if (!is_on_files(seen, i) || !is_mpi(seen->accesses[i].way))
            continue;
        struct mpi_use *use = use_at(mapper, seen, i);
        if (seen->query->timed) {
            use->through_library |= seen->culprits[i].frame == NO_ID;
        } else if (seen->culprits[i].frame != NO_ID && seen->accesses[i].in_library) {
            uint32_t user = user_at(mapper, seen, i);
            use->several_users |= use->seen && use->user != user;
            use->seen = true;
            use->user = user;
        }
    }
}

static bool goes_by_samples(const struct mpi_use *use) {
    return use->through_library && use->several_users;
}

// NO_ID if the samples have to share the time out.
static uint32_t counted_user(struct mapper *mapper, const struct paths_seen *timed, size_t node) {
    const struct mpi_use *use = use_at(mapper, timed, node);
    if (goes_by_samples(use))
        return NO_ID;
    return timed->culprits[node].frame == NO_ID && use->seen ? use->user
                                                             : user_at(mapper, timed, node);
}

static bool map_timers(struct mapper *mapper, const struct paths_seen *timed) {
    bool any = false;
    mapper->map->counted_piece = no_ids(timed->count);
    for (size_t i = 1; i < timed->count; i++) {
        if (!is_on_files(timed, i) || !is_mpi(timed->accesses[i].way))
            continue;
        mapper->map->counted_piece[i] = piece_at(mapper, timed, i, counted_user(mapper, timed, i));
        any = true;
    }
    return any;
}

// Of several, none can be said to be the costliest.
static void note_place(struct sampled_place *place, struct culprit culprit) {
    place->several |= place->seen && place->culprit.frame != culprit.frame;
    place->seen = true;
    place->culprit = culprit;
}

static void map_samples(struct mapper *mapper, const struct paths_seen *sampled, bool mpi_counted) {
    struct file_map *map = mapper->map;
    map->sampled_piece = no_ids(sampled->count);
    map->sampled_user = no_ids(sampled->count);
    for (size_t i = 1; i < sampled->count; i++) {
        if (!is_on_files(sampled, i))
            continue;
        map->sampled_user[i] = user_at(mapper, sampled, i);
        if (!mpi_counted || !is_mpi(sampled->accesses[i].way) ||
            goes_by_samples(use_at(mapper, sampled, i))) {
            map->sampled_piece[i] = piece_at(mapper, sampled, i, map->sampled_user[i]);
        } else if (sampled->accesses[i].in_library) {
            uint32_t row = row_for(mapper, file_at(mapper, sampled, i), map->sampled_user[i]);
            note_place(&map->rows.items[row].sampled[sampled->accesses[i].operation],
                       sampled->culprits[i]);
            if (sampled->accesses[i].size)
                map->sampled_piece[i] = piece_at(mapper, sampled, i, NO_ID);
        }
    }
}

void file_map_build(struct file_map *map, const struct query *wall, const struct query *timers) {
    *map = (struct file_map){.wall = wall, .timers = timers};
    struct mapper mapper = {.map = map, .profile = (wall ?: timers)->profile};
    AUTO(paths_seen_free) struct paths_seen sampled = see_paths(&mapper, wall);
    AUTO(paths_seen_free) struct paths_seen timed = see_paths(&mapper, timers);
    complete_sites(&mapper, &sampled);
    survey_mpi(&mapper, &sampled);
    survey_mpi(&mapper, &timed);
    map_samples(&mapper, &sampled, map_timers(&mapper, &timed));
    map->activities = sampled.activities;
    sampled.activities = NULL;
    numbered_files_free(&mapper.numbered);
    id_map_free(&mapper.file_of);
    id_map_free(&mapper.user_of);
    id_map_free(&mapper.row_of);
    dictionary_free(&mapper.pieces);
    VECTOR_FREE(mapper.uses);
}

void file_map_free(struct file_map *map) {
    dictionary_free(&map->files);
    dictionary_free(&map->users);
    VECTOR_FREE(map->files_in);
    VECTOR_FREE(map->rows);
    VECTOR_FREE(map->pieces);
    free(map->sampled_piece);
    free(map->sampled_user);
    free(map->counted_piece);
    free(map->activities);
}
