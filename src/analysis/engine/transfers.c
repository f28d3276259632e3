#include "analysis/engine/transfers.h"

#include "base/text.h"
#include "names/activity.h"

#include <math.h>
#include <string.h>

enum {
    STARTS = 1,
    COMPLETES = 2,
};

// Calls that send data, and the calls that wait for them, by how their names begin after "MPI_".
static uint8_t part_of_call(const char *routine) {
    static const char *const starting[] = {
        "Isend",       "Ibsend",     "Issend",      "Irsend",       "Bsend",
        "Start",       "Pready",     "Ibcast",      "Igather",      "Iscatter",
        "Iall",        "Ireduce",    "Iscan",       "Iexscan",      "Ineighbor",
        "Put",         "Rput",       "Get",         "Rget",         "Accumulate",
        "Raccumulate", "File_iread", "File_iwrite", "Fetch_and_op", "Compare_and_swap"};
    static const char *const completing[] = {
        "Wait",      "Test",       "Win_fence",         "Win_complete",
        "Win_flush", "Win_unlock", "Request_get_status"};
    const char *ending = strrchr(routine, '_') ?: "";
    if (!strcmp(ending, "_init"))
        return 0;
    if (!strcmp(ending, "_begin"))
        return STARTS;
    if (!strcmp(ending, "_end"))
        return COMPLETES;
    for (size_t i = 0; i < COUNT_OF(starting); i++)
        if (text_starts_with(routine, starting[i]))
            return STARTS;
    for (size_t i = 0; i < COUNT_OF(completing); i++)
        if (text_starts_with(routine, completing[i]))
            return COMPLETES;
    return 0;
}

// For each node, what the chosen calls at or below it do. The caller frees it.
static uint8_t *parts_below(const struct query *query) {
    const struct table *table = query->table;
    uint8_t *parts = allocate(table->nodes.count, 1);
    for (size_t i = table->nodes.count; --i > 0;) {
        const struct function *function = function_of(query->profile, table->nodes.items[i].frame);
        const char *routine = mpi_routine(text_of(query->profile, function->name));
        if (query->reach[i] == REACH_CHOSEN && routine)
            parts[i] |= part_of_call(routine);
        parts[table->nodes.items[i].parent] |= parts[i];
    }
    return parts;
}

void mark_unfinished_transfers(const struct query *query, const struct plan *plan,
                               struct row *rows) {
    AUTO_FREE uint8_t *of_node = parts_below(query), *of_row = allocate(plan->row_count, 1);
    for (size_t i = 1; i < query->table->nodes.count; i++)
        if (plan->total_row[i] != NO_ID)
            of_row[plan->total_row[i]] |= of_node[i];
    // The calls gathered in a remainder have nothing to do with each other.
    for (size_t i = 0; i < plan->row_count; i++)
        rows[i].only_starts =
            rows[i].label.kind == ROW_OTHER ? of_row[i] & STARTS : of_row[i] == STARTS;
}

double transfer_rate(const struct row *row, double amount) {
    return row->only_starts ? NAN : amount / row->total;
}
