#include "analysis/listings/timers.h"

#include "analysis/engine/abilities.h"
#include "analysis/listings/timer_functions.h"
#include "analysis/listings/tree.h"

bool has_timers(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].kind == KIND_TIMER ||
            profile->functions.items[i].kind == KIND_STAGE)
            return profile_metric_for(profile, MEANING_TIMER_TIME) != NO_ID;
    return false;
}

bool timer_table_build(struct timer_table *table, const struct profile *profile,
                       struct selection selection, struct timer_options options,
                       struct error *error) {
    *table = (struct timer_table){.profile = profile};
    if (profile_metric_for(profile, MEANING_TIMER_TIME) == NO_ID)
        return fail(error,
                    "this profile has no timers: a program marks them with nestprof.h, or "
                    "through MPI, PETSc, Kokkos or NVTX. `nestprof top` shows its functions");
    selection.metric = selection.metric ? selection.metric : METRIC_TIME;
    if (selection.grouping == BY_FUNCTION)
        selection.grouping = BY_TIMER;
    AUTO(query_close) struct query query;
    if (!query_open(&query, profile, &selection, error) || !need_paths(&query, error))
        return false;
    list_tree(&query, (struct tree_options){.threshold = options.threshold}, &table->listing);
    table->globals = global_figures_of(&query);
    if (options.functions)
        add_timer_functions(&table->listing, profile, selection);
    return true;
}

void timer_table_free(struct timer_table *table) {
    listing_free(&table->listing);
    VECTOR_FREE(table->globals.list);
}
