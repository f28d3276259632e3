#include "analysis/compare/runs.h"

#include "names/names.h"
#include "names/python.h"
#include "names/regions.h"

#include <string.h>

static const struct metric *metric_named(const struct profile *profile, const char *name) {
    uint32_t id = profile_find_metric(profile, name);
    return id == NO_ID ? NULL : &profile->metrics.items[id];
}

// The first run that lacks the metric, or `count`.
static size_t first_without(const struct run *runs, size_t count, const char *metric) {
    size_t i = 0;
    while (i < count && metric_named(runs[i].profile, metric))
        i++;
    return i;
}

static const char *default_of(const struct profile *profile) {
    AUTO(query_close) struct query query;
    struct error error;
    struct selection everything = {0};
    if (!query_open(&query, profile, &everything, &error))
        return NULL;
    return text_of(profile, profile->metrics.items[query.metric].name);
}

// Counts of calls alone are no reason to compare two profiles.
static const char *first_shared(const struct run *runs, size_t count, const char *preferred) {
    if (first_without(runs, count, preferred) == count)
        return preferred;
    const struct profile *first = runs[0].profile;
    for (size_t i = 0; i < first->metrics.count; i++) {
        const char *name = text_of(first, first->metrics.items[i].name);
        if (first->metrics.items[i].meaning != MEANING_CALLS &&
            first_without(runs, count, name) == count)
            return name;
    }
    return NULL;
}

bool find_common_metric(const struct run *runs, size_t count, const char *wanted,
                        const char **metrics, struct error *error) {
    size_t lacking = wanted ? first_without(runs, count, wanted) : count;
    if (lacking < count)
        return fail(error, "%s has no metric '%s'; `nestprof info` lists its metrics",
                    runs[lacking].name, wanted);
    for (size_t i = 0; i < count; i++) {
        metrics[i] = default_of(runs[i].profile);
        if (!metrics[i])
            return fail(error, "%s has no functions or timers to compare", runs[i].name);
    }
    const char *shared = wanted ? wanted : first_shared(runs, count, metrics[0]);
    for (size_t i = 0; shared && i < count; i++)
        metrics[i] = shared;
    for (size_t i = 1; i < count; i++) {
        const struct metric *first = metric_named(runs[0].profile, metrics[0]);
        const struct metric *other = metric_named(runs[i].profile, metrics[i]);
        const char *unit = text_of(runs[0].profile, first->unit_name);
        const char *other_unit = text_of(runs[i].profile, other->unit_name);
        bool same_unit =
            first->unit == other->unit && (first->unit != UNIT_OTHER || !strcmp(unit, other_unit));
        bool both_cpu = first->meaning == MEANING_CPU_TIME && other->meaning == MEANING_CPU_TIME;
        if (!same_unit || !(shared || both_cpu))
            return fail(error, "the profiles have %s: %s has '%s' in %s, and %s has '%s' in %s",
                        same_unit ? "no metric in common" : "different units", runs[0].name,
                        metrics[0], unit, runs[i].name, metrics[i], other_unit);
    }
    return true;
}

// Python's libraries are full of equal names. The user's own files may be renamed between runs.
static uint32_t key_of(struct alignment *alignment, const struct label *label, uint32_t name) {
    const char *within = label->is_python ? python_path_in_library(label->file) : NULL;
    if (!within)
        return name;
    AUTO_FREE char *key = format_text("%u\n%s", name, within);
    return dictionary_intern(&alignment->names, key, strlen(key));
}

uint32_t alignment_entry(struct alignment *alignment, uint32_t parent, const struct label *label,
                         bool full_names) {
    bool may_have_arguments = !full_names && label->kind == ROW_FUNCTION &&
                              label->function != NO_ID && strchr(label->name, '(');
    AUTO_FREE char *plain = may_have_arguments ? name_without_arguments(label->name) : NULL;
    const char *text = plain ? plain : label->name;
    // A region's line moves with any edit above it.
    size_t size = !full_names && label->kind == ROW_FUNCTION ? region_holder_size(text) : 0;
    AUTO_FREE char *holder = size ? copy_bytes(text, size) : NULL;
    AUTO_FREE char *region = holder ? region_name(holder, 0, "") : NULL;
    text = region ?: text;
    uint32_t name = dictionary_intern(&alignment->names, text, strlen(text));
    uint32_t known = (uint32_t)alignment->entries.count;
    uint32_t entry =
        id_map_intern(&alignment->entry_of, id_pair(parent, key_of(alignment, label, name)), known);
    if (entry != known)
        return entry;
    struct label matched = {.name = dictionary_text(&alignment->names, name),
                            .module = label->module,
                            .function = NO_ID,
                            .kind = label->kind};
    VECTOR_PUSH(alignment->entries, (struct aligned){matched, parent});
    for (size_t i = 0; i < alignment->width; i++)
        VECTOR_PUSH(alignment->values, 0);
    return entry;
}

void alignment_free(struct alignment *alignment) {
    VECTOR_FREE(alignment->entries);
    VECTOR_FREE(alignment->values);
    dictionary_free(&alignment->names);
    id_map_free(&alignment->entry_of);
}
