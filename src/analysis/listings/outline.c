#include "analysis/listings/outline.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/arrange.h"
#include "analysis/engine/culprit.h"
#include "analysis/filter/choose.h"
#include "analysis/listings/tree.h"
#include "names/activity.h"
#include "names/python.h"

#include <string.h>

#define SMALLEST_BRANCH 0.02 // of the total
#define SHORTEST_TRUNK 3     // rows worth folding
#define PASSES_ON 0.85       // a call whose main callee has this much of it adds little

// The row's costliest callee, if that has at least `share` of `whole`; else 0.
static size_t main_callee(const struct listing *tree, size_t row, double share, double whole) {
    if (row + 1 >= tree->rows.count)
        return 0;
    const struct row *next = &tree->rows.items[row + 1];
    bool dominates = next->depth > tree->rows.items[row].depth && next->total >= share * whole;
    return dominates && next->label.kind != ROW_OTHER ? row + 1 : 0;
}

static bool is_asked_for(const struct row *row, const struct selection *selection) {
    for (size_t i = 0; i < selection->under.count; i++)
        if (pattern_matches(selection->under.items[i], row->label.name))
            return true;
    return false;
}

size_t trunk_length(const struct listing *tree, const struct selection *selection) {
    const double share = 0.98;
    if (!tree->rows.count || !(tree->rows.items[0].total >= share * tree->total))
        return 0;
    size_t last = 0;
    while (main_callee(tree, last, share, tree->total) &&
           !is_asked_for(&tree->rows.items[last], selection))
        last++;
    // A named branch off the trunk must keep its parent in sight.
    for (size_t i = last + 1; i < tree->rows.count; i++) {
        const struct row *row = &tree->rows.items[i];
        if (row->depth && row->depth <= last && row->label.kind != ROW_OTHER)
            last = row->depth - 1;
    }
    return last < SHORTEST_TRUNK ? 0 : last;
}

// Fortran's name for the MPI call that ends its chain.
static bool is_binding_of(const struct row *row, const struct row *end) {
    return end->label.kind == ROW_MPI && mpi_routine(row->label.name);
}

static bool says_little(const struct label *label) {
    return label->nameless || is_plumbing(label);
}

// Such as NumPy's dispatcher, which stands between every call and its Python function.
static bool only_leads_to_python(const struct row *row) {
    return row->label.module && strstr(row->label.module, ".cpython-") && row[1].label.is_python;
}

// Of a chain of calls that pass their cost on, one row stands for all: the last in the trunk, where
// the work divides, and elsewhere the first that the user would know.
static size_t spokesman(const struct listing *tree, size_t first, size_t last) {
    const struct row *rows = tree->rows.items;
    if (first == 0 && rows[0].label.kind == ROW_FUNCTION &&
        rows[0].total >= PASSES_ON * tree->total) {
        // A call of MPI must keep its caller.
        while (last > first &&
               (says_little(&rows[last].label) || mpi_routine(rows[last].label.name)))
            last--;
        return last;
    }
    while (first < last && (says_little(&rows[first].label) || only_leads_to_python(&rows[first]) ||
                            is_binding_of(&rows[first], &rows[last])))
        first++;
    return first;
}

// The user's last Python function in the trunk is where the script hands its work to a library.
static void keep_last_of_script(const struct listing *tree, size_t last, bool *kept) {
    for (size_t i = last + 1; i--;) {
        const struct label *label = &tree->rows.items[i].label;
        if (label->is_python && !python_path_in_library(label->file)) {
            kept[i] = true;
            return;
        }
    }
}

static bool *mark_spokesmen(const struct listing *tree) {
    bool *kept = allocate(tree->rows.count, sizeof *kept);
    for (size_t first = 0, last; first < tree->rows.count; first = last + 1) {
        const struct row *head = &tree->rows.items[first];
        for (last = first; main_callee(tree, last, PASSES_ON, head->total);)
            last++;
        if (head->total < SMALLEST_BRANCH * tree->total || row_is_gathered(head))
            continue;
        kept[spokesman(tree, first, last)] = true;
        if (!first)
            keep_last_of_script(tree, last, kept);
        // Where a chain ends in the code that does the work, that is worth a row too.
        const struct row *end = &tree->rows.items[last];
        kept[last] |= end->self > end->total / 2 && !end->inlined;
    }
    return kept;
}

// A pool's loop, or a barrier: the budget has those of the threads that work.
static bool awaits_threads(const struct label *label) {
    return label->kind == ROW_FUNCTION && !label->is_python &&
           (ACTIVITY_BIT(role_of(label->name, label->module).activity) & FOR_THREADS);
}

// Code without symbols has its library's name, which a row below it would only repeat.
static bool repeats(const struct label *label, const struct label *above) {
    return label->nameless && above->nameless && !strcmp(label->name, above->name);
}

static int by_falling_total(const struct row *a, const struct row *b, const void *context) {
    (void)context;
    return compare_falling(a->total, b->total);
}

void list_outline(const struct query *query, size_t limit, struct listing *listing) {
    list_tree(query,
              (struct tree_options){
                  .end_at_mpi = true, .fold_recursion = true, .threshold = SMALLEST_BRANCH},
              listing);
    AUTO_FREE bool *kept = mark_spokesmen(listing);
    AUTO_FREE uint32_t *parent = parents_of_rows(listing);
    AUTO_FREE uint32_t *nearest = allocate(listing->rows.count, sizeof *nearest);
    AUTO_FREE size_t *shown = allocate(listing->rows.count, sizeof *shown); // by loose row
    struct loose_rows loose = {0};
    for (size_t i = 0; i < listing->rows.count; i++) {
        nearest[i] = parent[i] == NO_ID ? NO_ID : nearest[parent[i]];
        const struct label *label = &listing->rows.items[i].label;
        if (!kept[i] || awaits_threads(label) ||
            (nearest[i] != NO_ID && repeats(label, &listing->rows.items[shown[nearest[i]]].label)))
            continue;
        nearest[i] = loose_rows_add(&loose, nearest[i], listing->rows.items[i]);
        shown[nearest[i]] = i;
    }
    arrange_rows(listing, &loose, by_falling_total, NULL);
    struct error cannot_happen;
    choose_rows(listing, &(struct row_choice){.limit = limit}, &cannot_happen);
}
