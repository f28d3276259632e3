#include "formats/perf/events.h"

#include "base/text.h"

enum {
    MOST_LISTED = 8
};

// After the colon of any other event come modifiers.
bool event_is_tracepoint(const char *event) {
    const char *colon = strchr(event, ':');
    return colon && !strchr(event, '/') && colon[strspn(colon, ":ukhpPGHSDIWebR")];
}

static const char *name_of(const struct profile *profile, size_t metric) {
    return text_of(profile, profile->metrics.items[metric].name);
}

// "cycles:P" for "cpu_atom/cycles/P", to be freed. NULL unless it names an event of a core type;
// a raw code means something else on each type.
static char *without_core_type(const char *event) {
    static const char *const types[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_",
                                        "armv8_",    "armv9_",    "apple_"};
    const char *open = strchr(event, '/'), *close = strrchr(event, '/');
    if (open == close || strstr(event, "event=") || strstr(event, "config=") ||
        !text_starts_with_any(event, types, COUNT_OF(types)))
        return NULL;
    return format_text("%.*s%s%s", (int)(close - open - 1), open + 1, close[1] ? ":" : "",
                       close + 1);
}

static void add_table(struct table *sum, uint32_t metric, const struct table *part) {
    AUTO_FREE uint32_t *nodes = allocate(part->nodes.count, sizeof *nodes);
    for (size_t i = 1; i < part->nodes.count; i++)
        nodes[i] = table_child(sum, nodes[part->nodes.items[i].parent], part->nodes.items[i].frame);
    size_t width = part->columns.count;
    for (size_t column = 0; column < width; column++) {
        uint32_t to = table_column(sum, metric, part->columns.items[column].role);
        for (uint32_t i = 0; i < part->series.count; i++) {
            const struct series *from = table_values(part, i);
            uint32_t series = table_series(sum, SERIES_THREAD, from->thread);
            for (size_t cell = 0; cell < from->nodes.count; cell++)
                table_cell(sum, series, nodes[from->nodes.items[cell]])[to] +=
                    from->values.items[cell * width + column];
        }
    }
}

// Sets `whole` of each event that is a part of the new metric. Shares cannot be added.
static void add_core_types(struct profile *profile, char **plain, uint32_t *whole, size_t count,
                           uint32_t first) {
    VECTOR(uint32_t) parts = {0};
    for (uint32_t i = first; i < count; i++)
        if (plain[i] && !strcmp(plain[i], plain[first]) &&
            profile->metrics.items[i].unit != UNIT_PERCENT)
            VECTOR_PUSH(parts, i);
    if (parts.count > 1 && profile_find_metric(profile, plain[first]) == NO_ID) {
        uint32_t metric = event_metric(profile, plain[first], UNIT_COUNT, 1);
        struct table *sum = profile_add_table(profile, profile->tables.items[first]->shape);
        for (size_t i = 0; i < parts.count; i++) {
            add_table(sum, metric, profile->tables.items[parts.items[i]]);
            whole[parts.items[i]] = metric;
        }
    }
    VECTOR_FREE(parts);
}

static void warn_of_others(struct profile *profile, const uint32_t *whole, size_t count,
                           uint32_t chosen) {
    AUTO(buffer_free) struct buffer parts = {0}, others = {0};
    size_t other_count = 0;
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        uint32_t sum = i < count ? whole[i] : i;
        if (sum == chosen && i != chosen)
            text_add_item(&parts, name_of(profile, i));
        else if (sum == i && i != chosen && other_count++ < MOST_LISTED)
            text_add_item(&others, name_of(profile, i));
    }
    if (other_count > MOST_LISTED)
        buffer_printf(&others, " and %zu more", other_count - MOST_LISTED);
    if (parts.size)
        profile_warn(profile, "The metric %s adds up the core types; --metric shows one: %s.",
                     name_of(profile, chosen), parts.data);
    if (others.size)
        profile_warn(profile,
                     "The file has several events, and a view shows one: %s, unless --metric "
                     "names another (%s).",
                     name_of(profile, chosen), others.data);
}

static void put_first(struct profile *profile, uint32_t chosen) {
    struct metric first = profile->metrics.items[0];
    profile->metrics.items[0] = profile->metrics.items[chosen];
    profile->metrics.items[chosen] = first;
    struct table **tables = profile->tables.items;
    for (size_t i = 0; i < tables[0]->columns.count; i++)
        tables[0]->columns.items[i].metric = chosen;
    for (size_t i = 0; i < tables[chosen]->columns.count; i++)
        tables[chosen]->columns.items[i].metric = 0;
}

void events_finish(struct profile *profile) {
    size_t count = profile->metrics.count;
    if (count < 2 || count > MOST_EVENTS)
        return;
    char *plain[MOST_EVENTS];
    uint32_t whole[MOST_EVENTS];
    for (uint32_t i = 0; i < count; i++) {
        plain[i] = without_core_type(name_of(profile, i));
        whole[i] = i;
    }
    for (uint32_t i = 0; i < count; i++)
        if (plain[i] && whole[i] == i)
            add_core_types(profile, plain, whole, count, i);
    // Time is the metric that people want first, whichever event came first.
    uint32_t chosen = whole[0];
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        if (profile->metrics.items[i].unit == UNIT_SECONDS)
            chosen = i;
        free(plain[i]);
    }
    warn_of_others(profile, whole, count, chosen);
    put_first(profile, chosen);
}
