#include "analysis/listings/emptiness.h"

#include "base/buffer.h"

#include <math.h>
#include <string.h>

static bool is_foreign(const struct profile *profile) {
    const char *format = text_of(profile, profile->format);
    return strcmp(format, "nprof") != 0 && strcmp(format, "run-directory") != 0;
}

static bool has_cost(const struct table *table) {
    for (uint32_t i = 0; i < table->series.count; i++) {
        const struct series *series = table_values(table, i);
        for (size_t at = 0; at < series->values.count; at++)
            if (series->nodes.items[at / table->columns.count] != ROOT_NODE &&
                fabs(series->values.items[at]) > 0)
                return true;
    }
    return false;
}

// What the reader noticed, such as a cut or lines that it left out, is the likely cause.
static bool explain(const struct profile *profile, const char *finding, struct error *error) {
    AUTO(buffer_free) struct buffer noticed = {0};
    for (size_t i = 0; i < profile->warnings.count; i++)
        buffer_printf(&noticed, "%s%s", i ? " " : ". ", profile->warnings.items[i]);
    error_set(error, "no rows: this %s file %s%s", text_of(profile, profile->format), finding,
              buffer_text(&noticed));
    return false;
}

static bool is_whole_and_sampled(const struct profile *profile) {
    return profile->complete && profile->tables.count == 1 &&
           profile->tables.items[0]->nodes.count == 1 &&
           !isnan(profile_counter(profile, COUNTER_RATE_ASKED));
}

// Its first table has the leaks, of which a good program has none.
static bool is_whole_leak_report(const struct profile *profile) {
    return profile->complete && !strcmp(text_of(profile, profile->format), "memcheck");
}

bool need_costs(struct profile *profile, struct error *error) {
    if (!is_foreign(profile) || (!profile->tables.count && profile->counters.count))
        return true;
    if (is_whole_and_sampled(profile)) {
        VECTOR_PUSH(profile->warnings, copy_text("The file is whole, but holds no sample: the "
                                                 "program ended before the first was due."));
        return true;
    }
    if (is_whole_leak_report(profile)) {
        if (!has_cost(profile->tables.items[0]))
            VECTOR_PUSH(profile->warnings, copy_text("Memcheck's report lists no leak."));
        return true;
    }
    bool has_names = false;
    for (size_t i = 0; i < profile->tables.count; i++) {
        if (has_cost(profile->tables.items[i]))
            return true;
        has_names |= profile->tables.items[i]->nodes.count > 1;
    }
    return explain(profile, has_names ? "gives every entry a cost of 0" : "has no sample or entry",
                   error);
}

bool need_rows(const struct query *query, const struct listing *ranking, struct error *error) {
    const struct selection *selection = query->selection;
    if (ranking->rows.count || !is_foreign(query->profile) || ranking->selection ||
        is_whole_and_sampled(query->profile) || is_whole_leak_report(query->profile) ||
        selection->metric || selection->grouping != BY_FUNCTION)
        return true;
    return explain(query->profile,
                   "has no function or event with a value of its first metric. `nestprof info` "
                   "lists the metrics, and `--by stage` any stages",
                   error);
}
