#include "analysis/engine/waiting_rows.h"

#include "analysis/engine/activities.h"

// By function: whether it is the user's even below an MPI call, as a reduction's operator is. That
// cannot be told where MPI is linked into the same file. The caller frees the result.
static bool *find_callbacks(const struct query *query) {
    const struct profile *profile = query->profile;
    const struct function *functions = profile->functions.items;
    AUTO_FREE struct role *roles = roles_of(query);
    AUTO_FREE bool *holds_mpi = allocate(profile->modules.count, sizeof *holds_mpi);
    bool *callbacks = allocate(profile->functions.count, sizeof *callbacks);
    for (size_t i = 0; i < profile->functions.count; i++)
        if (functions[i].module != NO_ID && mpi_routine(text_of(profile, functions[i].name)))
            holds_mpi[functions[i].module] = true;
    for (size_t i = 0; i < profile->functions.count; i++)
        callbacks[i] = functions[i].module != NO_ID && !holds_mpi[functions[i].module] &&
                       roles[i].owner == OWNER_USER;
    return callbacks;
}

void mark_waiting_rows(const struct query *query, const struct plan *plan, struct row *rows) {
    // CPU time in a call on a file is the kernel's work.
    bool on_cpu = query_metric(query)->meaning != MEANING_WALL_TIME;
    AUTO_FREE uint8_t *activities =
        activities_of(query, ~(AT_WORK | (on_cpu ? ACTIVITY_BIT(ACTIVITY_FILES) : 0)));
    AUTO_FREE bool *callbacks = find_callbacks(query);
    AUTO_FREE bool *works = allocate(plan->row_count, sizeof *works);
    for (size_t i = 0; i < query->table->nodes.count; i++) {
        uint32_t row = plan->self_row[i];
        if (row == NO_ID || query->reach[i] == REACH_DROPPED)
            continue;
        uint32_t function = rows[row].label.function;
        works[row] |= activities[i] == ACTIVITY_WORK ||
                      (activities[i] == ACTIVITY_MPI && function != NO_ID && callbacks[function]);
    }
    for (size_t i = 0; i < plan->row_count; i++) {
        struct label *label = &rows[i].label;
        if (label->kind == ROW_FUNCTION && mpi_routine(label->name))
            label->kind = ROW_MPI;
        rows[i].waits = label->kind == ROW_MPI ||
                        (!works[i] && rows[i].self > 0 && query->table->shape == SHAPE_TREE);
    }
}
