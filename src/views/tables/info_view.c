#include "views/tables/info_view.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/job_memory.h"
#include "views/layout/prose.h"
#include "views/layout/records.h"

#include <math.h>
#include <string.h>

enum {
    KEY_WIDTH = 18
};

// One line of the text or CSV form.
struct entry {
    const char *name;
    const char *text; // or NULL, for a number
    double value;
    const char *unit;
};

struct entries {
    VECTOR(struct entry) list;
    struct buffer metrics;
};

struct shown_host {
    const char *name;
    struct host_memory memory;
};

static const char *const limit_names[LIMIT_KINDS] = {
    [LIMIT_OF_HOST] = "host", [LIMIT_OF_CGROUP] = "cgroup", [LIMIT_OF_SLURM] = "slurm"};
static const char *const kill_names[KILL_KINDS] = {
    [KILL_NEAR_LIMIT] = "near-limit", [KILL_FOR_MEMORY] = "out-of-memory"};

static void entries_free(struct entries *entries) {
    VECTOR_FREE(entries->list);
    buffer_free(&entries->metrics);
}

static double count_or_unknown(size_t count) {
    return count ? (double)count : NAN;
}

void json_run(struct json *json, const struct findings *findings) {
    const struct profile *profile = findings->profile;
    const struct overview *overview = &findings->overview;
    json_text(json, "format", text_of(profile, profile->format));
    json_text(json, "command", profile_fact(profile, FACT_COMMAND));
    json_number(json, "ranks", count_or_unknown(overview->ranks));
    json_number(json, "run_ranks", count_or_unknown(profile->ranks.count));
    json_number(json, "threads", count_or_unknown(overview->threads));
    json_number(json, "wall", overview->wall);
    json_number(json, "cpu", overview->cpu);
    json_number(json, "peak_memory", overview->peak_memory);
    json_number(json, "job_peak_memory", overview->job_peak_memory);
    json_bool(json, "complete", profile->complete);
    json_number(json, "whole_stacks", overview->whole_stacks);
}

static void json_facts(struct json *json, const struct profile *profile, bool labels) {
    json_begin_object(json, labels ? "labels" : "facts");
    for (size_t i = 0; i < profile->facts.count; i++) {
        const char *key = text_of(profile, profile->facts.items[i].key);
        if (text_starts_with(key, LABEL_PREFIX) == labels)
            json_text(json, labels ? key + strlen(LABEL_PREFIX) : key,
                      text_of(profile, profile->facts.items[i].value));
    }
    json_end_object(json);
}

static void json_counters(struct json *json, const char *key, const struct profile *profile,
                          size_t count) {
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        json_begin_object(json, NULL);
        json_text(json, "name", text_of(profile, counter->name));
        json_number(json, "value", counter->value);
        json_text(json, "unit", text_of(profile, counter->unit));
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_host(struct records *records, const void *item) {
    const struct shown_host *shown = item;
    const struct host_memory *host = &shown->memory;
    record_text(records, "host", shown->name);
    record_number(records, "ranks", host->ranks);
    record_number(records, "peak", host->peak);
    record_number(records, "moment", host->moment);
    record_number(records, "limit", host->limit);
    record_text(records, "limit_kind", limit_names[host->limit_kind]);
    record_text(records, "kill", kill_names[host->kill]);
}

static void json_hosts(struct json *json, const struct profile *profile) {
    size_t count;
    AUTO_FREE struct host_memory *hosts = job_memory_hosts(profile, &count);
    VECTOR(struct shown_host) shown = {0};
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(shown, (struct shown_host){text_of(profile, hosts[i].host), hosts[i]});
    json_records(json, "host_memory", RECORDS_OF(shown, write_host));
    VECTOR_FREE(shown);
}

static void print_json(FILE *stream, const struct findings *findings) {
    const struct profile *profile = findings->profile;
    struct json json = json_begin_document(stream);
    json_text(&json, "selection", findings->hottest.selection);
    json_run(&json, findings);
    json_number(&json, "samples", findings->overview.samples);
    json_hosts(&json, profile);
    json_begin_array(&json, "metrics");
    for (size_t i = 0; i < profile->metrics.count; i++)
        json_text(&json, NULL, text_of(profile, profile->metrics.items[i].name));
    json_end_array(&json);
    // Counters are kept for the whole run only.
    bool partial = findings->overview.partial;
    json_counters(&json, "counters", profile, partial ? 0 : profile->counters.count);
    if (partial)
        json_counters(&json, "run_counters", profile, profile->counters.count);
    json_facts(&json, profile, false);
    json_facts(&json, profile, true);
    json_end_document(&json, findings->hottest.warnings.items, findings->hottest.warnings.count);
}

static void add_text(struct entries *entries, const char *name, const char *text) {
    if (text && *text)
        VECTOR_PUSH(entries->list, (struct entry){.name = name, .text = text});
}

static void add_known(struct entries *entries, const char *name, double value, const char *unit) {
    if (!isnan(value))
        VECTOR_PUSH(entries->list, (struct entry){.name = name, .value = value, .unit = unit});
}

static void add_job_memory(struct entries *entries, const struct profile *profile) {
    struct job_memory job = job_memory_of(profile);
    add_known(entries, job.at_least ? "job memory, least" : "job peak memory", job.peak, "bytes");
    if (job.hosts > 1)
        add_known(entries, "on fullest host", job.fullest.peak, "bytes");
    if (job.tightest.limit_kind != LIMIT_OF_HOST)
        add_known(entries, "memory limit", job.tightest.limit, "bytes");
}

static void gather(struct entries *entries, const struct findings *findings) {
    const struct profile *profile = findings->profile;
    const struct overview *overview = &findings->overview;
    add_text(entries, "format", text_of(profile, profile->format));
    for (size_t i = 0; i < profile->facts.count; i++)
        add_text(entries, text_of(profile, profile->facts.items[i].key),
                 text_of(profile, profile->facts.items[i].value));
    add_text(entries, "selection", findings->hottest.selection);
    if (overview->first_rank)
        add_text(entries, overview->ranks > 1 ? "first host" : "host",
                 text_of(profile, overview->first_rank->host));
    add_text(entries, "complete", profile->complete ? "yes" : "no");
    add_known(entries, "ranks", count_or_unknown(overview->ranks), "count");
    if (overview->ranks < profile->ranks.count)
        add_known(entries, "ranks in the run", (double)profile->ranks.count, "count");
    add_known(entries, "threads", count_or_unknown(overview->threads), "count");
    add_known(entries, "wall time", overview->wall, "seconds");
    add_known(entries, "CPU time", overview->cpu, "seconds");
    add_known(entries, "peak memory", overview->peak_memory, "bytes");
    add_job_memory(entries, profile);
    add_text(entries, "note", findings->caveat);
    add_known(entries, "samples", overview->samples, "count");
    add_known(entries, "whole stacks", overview->whole_stacks, "fraction");
    for (size_t i = 0; i < profile->metrics.count; i++)
        text_add_item(&entries->metrics, text_of(profile, profile->metrics.items[i].name));
    add_text(entries, "metrics", entries->metrics.data);
    if (overview->partial && profile->counters.count)
        add_text(entries, "counters", "left out: they are kept for the whole run only");
    for (size_t i = 0; !overview->partial && i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        VECTOR_PUSH(entries->list, (struct entry){.name = text_of(profile, counter->name),
                                                  .value = counter->value,
                                                  .unit = text_of(profile, counter->unit)});
    }
}

static void write_entry(struct records *records, const void *item) {
    const struct entry *entry = item;
    record_text(records, "name", entry->name);
    if (entry->text)
        record_text(records, "value", entry->text);
    else
        record_number(records, "value", entry->value);
    record_text(records, "unit", entry->unit);
}

static char *value_in_words(const struct entry *entry) {
    if (entry->text)
        return copy_text(entry->text);
    if (isnan(entry->value))
        return copy_text("not available");
    if (!strcmp(entry->unit, "fraction"))
        return copy_text(in_percent(entry->value).text);
    enum unit unit = unit_named(entry->unit);
    bool implied = !*entry->unit || unit < UNIT_PERCENT;
    return format_text("%s%s%s", quantity(entry->value, unit).text, implied ? "" : " ",
                       implied ? "" : entry->unit);
}

static void write_entry_in_words(struct records *records, const void *item) {
    AUTO_FREE char *value = value_in_words(item);
    record_text(records, "name", ((const struct entry *)item)->name);
    record_text(records, "value", value);
}

void json_details(struct json *json, const char *key, const struct findings *findings) {
    AUTO(entries_free) struct entries entries = {0};
    gather(&entries, findings);
    json_records(json, key, RECORDS_OF(entries.list, write_entry_in_words));
}

static void print_entry(const struct output *output, const struct entry *entry) {
    AUTO_FREE char *name = text_printable(entry->name), *value = value_in_words(entry);
    AUTO_FREE char *lead = output->format == FORMAT_TEXT ? format_text("%-*s ", KEY_WIDTH, name)
                                                         : format_text("%s: ", name);
    print_paragraph(output, lead, value);
}

void view_info(const struct output *output, const struct findings *findings) {
    if (output->format == FORMAT_JSON) {
        print_json(output->stream, findings);
        return;
    }
    AUTO(entries_free) struct entries entries = {0};
    gather(&entries, findings);
    for (size_t i = 0; output->format == FORMAT_CSV && i < findings->hottest.warnings.count; i++)
        add_text(&entries, "warning", findings->hottest.warnings.items[i]);
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, RECORDS_OF(entries.list, write_entry));
    } else {
        for (size_t i = 0; i < entries.list.count; i++)
            print_entry(output, &entries.list.items[i]);
        for (size_t i = 0; i < findings->hottest.warnings.count; i++)
            print_warning(output, findings->hottest.warnings.items[i]);
    }
}
