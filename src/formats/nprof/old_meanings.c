// Release 1.0.0 stored no meanings. They follow from the names and tables that its readers made.
#include "formats/nprof/sections.h"
#include "model/meanings.h"

#include <string.h>

static bool has_mpi_call(const struct profile *profile) {
    for (size_t i = 0; i < profile->functions.count; i++)
        if (profile->functions.items[i].kind == KIND_MPI)
            return true;
    return false;
}

// Beside timers, PETSc's logs have totals. A run has self values: MPI's, if it made a call of MPI,
// and those of the user's counters.
static enum meaning meaning_beside_timers(const struct profile *profile, const char *name,
                                          bool of_run) {
    enum meaning meaning = standard_meaning(name);
    bool is_standard =
        meaning == MEANING_FLOPS || (meaning != MEANING_PLAIN && has_mpi_call(profile));
    return !of_run || is_standard ? meaning : MEANING_COUNTER;
}

void supply_meanings(struct profile *profile) {
    uint32_t time = profile_find_metric(profile, METRIC_TIME);
    bool timed = time != NO_ID && (profile->metrics.items[time].flags & METRIC_CONCURRENT);
    const struct table *timers = timed ? profile_table_of(profile, time) : NULL;
    for (uint32_t id = 0; id < profile->metrics.count; id++) {
        struct metric *metric = &profile->metrics.items[id];
        const char *name = text_of(profile, metric->name);
        const struct table *table = profile_table_of(profile, id);
        bool has_self = table && table_find_column(table, id, COLUMN_SELF) != NO_ID;
        if (timed && id == time)
            metric->meaning = MEANING_TIMER_TIME;
        else if (!has_self && !strcmp(name, METRIC_CALLS))
            metric->meaning = MEANING_CALLS;
        else if (table && table == timers)
            metric->meaning = meaning_beside_timers(profile, name, has_self);
        else
            metric->meaning = meaning_of_event(name, metric->unit);
    }
}
