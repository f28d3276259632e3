#include "views/export/export.h"

#include "base/text.h"

extern const struct exporter exporter_petsc_xml, exporter_petsc_csv, exporter_pprof,
    exporter_callgrind, exporter_simpleprofiler, exporter_folded, exporter_speedscope,
    exporter_perfetto;

const struct exporter *const exporters[] = {
    &exporter_petsc_xml,  &exporter_petsc_csv,      &exporter_pprof,
    &exporter_callgrind,  &exporter_simpleprofiler, &exporter_folded,
    &exporter_speedscope, &exporter_perfetto,       NULL};

void export_note(struct export *export, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    VECTOR_PUSH(export->notes, format_list(format, arguments));
    va_end(arguments);
}

void export_note_renaming(struct export *export) {
    if (export->renamed)
        export_note(export, "Some names were changed, since the format has no quoting.");
}

bool export_need_seconds(const struct export *export, struct error *error) {
    const struct profile *profile = export->query->profile;
    const struct metric *metric = &profile->metrics.items[export->query->metric];
    return metric->unit == UNIT_SECONDS ||
           fail(error,
                "the format holds times, and the metric '%s' is not in seconds. --to pprof takes "
                "any",
                text_of(profile, metric->name));
}

bool export_may_add_metric(const struct query *query, uint32_t metric) {
    return profile_table_of(query->profile, metric) == query->table &&
           (metric == query->metric ||
            !(query->profile->metrics.items[metric].flags & METRIC_HAS_STATES));
}

static bool keeps_metric(const struct query *query, unsigned abilities, uint32_t metric) {
    enum meaning meaning = query->profile->metrics.items[metric].meaning;
    bool of_petsc = meaning == MEANING_CALLS || meaning == MEANING_FLOPS ||
                    meaning == MEANING_MESSAGES || meaning == MEANING_MESSAGE_BYTES ||
                    meaning == MEANING_REDUCTIONS;
    bool kept = metric == query->metric || (abilities & KEEPS_TABLE_METRICS) ||
                (of_petsc && (abilities & KEEPS_PETSC_METRICS));
    return kept && export_may_add_metric(query, metric);
}

// What the query's table has, in terms of enum export_ability.
static unsigned contents_of(const struct query *query) {
    const struct profile *profile = query->profile;
    unsigned has = query->ranks.count > 1 ? KEEPS_RANKS : 0;
    has |= profile->facts.count || profile->counters.count ? KEEPS_RUN_DETAILS : 0;
    for (size_t i = 0; i < query->ranks.count; i++)
        has |= query->ranks.items[i].series.count > 1 ? KEEPS_THREADS : 0;
    for (size_t i = 1; i < query->table->nodes.count; i++) {
        struct node node = query->table->nodes.items[i];
        const struct function *function = function_of(profile, node.frame);
        has |= profile->frames.items[node.frame].line ? KEEPS_LINES : 0;
        has |= function->module != NO_ID ? KEEPS_MODULES : 0;
        has |= query->table->shape == SHAPE_TREE && node.parent != ROOT_NODE ? KEEPS_PATHS : 0;
        has |= !query->timed && is_timed(function->kind) ? KEEPS_TIMERS_OF_SAMPLES : 0;
    }
    return has;
}

void export_note_losses(struct export *export, unsigned abilities) {
    const struct query *query = export->query;
    const struct profile *profile = query->profile;
    unsigned lost = contents_of(query) & ~abilities;
    AUTO(buffer_free) struct buffer list = {0};
    if (lost & KEEPS_RANKS)
        buffer_printf(&list, "each rank's own values (it has the %s)",
                      statistic_names[query->statistic]);
    static const struct {
        enum export_ability ability;
        const char *words;
    } parts[] = {{KEEPS_THREADS, "the split by thread"},
                 {KEEPS_PATHS, "whole call paths"},
                 {KEEPS_LINES, "source lines"},
                 {KEEPS_MODULES, "modules"},
                 {KEEPS_TIMERS_OF_SAMPLES, "the timers open at each sample"},
                 {KEEPS_RUN_DETAILS, "the details of the run"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (lost & parts[i].ability)
            text_add_item(&list, parts[i].words);
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (!keeps_metric(query, abilities, i))
            buffer_printf(&list, "%sthe metric '%s'", list.size ? ", " : "",
                          text_of(profile, profile->metrics.items[i].name));
    if (list.size)
        export_note(export, "This conversion loses %s.", list.data);
}
