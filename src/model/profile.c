#include "model/profile.h"

#include "base/text.h"
#include "model/extra_sets.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct profile *profile_new(const char *format) {
    struct profile *profile = allocate(1, sizeof *profile);
    profile_text(profile, "");
    profile->format = profile_text(profile, format);
    profile->complete = true;
    profile->summaries = allocate(1, sizeof *profile->summaries);
    profile->extras = extra_sets_new();
    profile->team = team_alone();
    return profile;
}

void profile_free(struct profile *profile) {
    if (!profile)
        return;
    for (size_t i = 0; i < profile->tables.count; i++)
        table_free(profile->tables.items[i]);
    extra_sets_free(profile->extras);
    if (profile->source)
        profile->free_source(profile->source);
    summaries_clear(profile->summaries);
    free(profile->summaries);
    VECTOR_FREE(profile->tables);
    VECTOR_FREE(profile->modules);
    VECTOR_FREE(profile->functions);
    VECTOR_FREE(profile->frames);
    VECTOR_FREE(profile->metrics);
    VECTOR_FREE(profile->ranks);
    VECTOR_FREE(profile->threads);
    VECTOR_FREE(profile->facts);
    VECTOR_FREE(profile->counters);
    VECTOR_FREE(profile->notes);
    for (size_t i = 0; i < profile->warnings.count; i++)
        free(profile->warnings.items[i]);
    VECTOR_FREE(profile->warnings);
    VECTOR_FREE(profile->warnings_of_time);
    dictionary_free(&profile->note_ids);
    dictionary_free(&profile->strings);
    dictionary_free(&profile->module_ids);
    dictionary_free(&profile->function_ids);
    dictionary_free(&profile->frame_ids);
    free(profile);
}

text_id profile_text(struct profile *profile, const char *text) {
    return text ? dictionary_intern(&profile->strings, text, strlen(text)) : NO_TEXT;
}

text_id profile_bytes(struct profile *profile, const char *bytes, size_t size) {
    return size ? dictionary_intern(&profile->strings, bytes, strnlen(bytes, size)) : NO_TEXT;
}

text_id profile_take_text(struct profile *profile, char *text) {
    text_id id = profile_text(profile, text);
    free(text);
    return id;
}

// Records are compared as bytes, which is sound while all their fields are four bytes wide.
_Static_assert(sizeof(struct module) == 12 && sizeof(struct function) == 20 &&
                   sizeof(struct frame) == 16,
               "dictionary records must have no padding");

uint32_t profile_module(struct profile *profile, struct module module) {
    uint32_t id = dictionary_intern(&profile->module_ids, &module, sizeof module);
    if (id == profile->modules.count)
        VECTOR_PUSH(profile->modules, module);
    return id;
}

uint32_t profile_function(struct profile *profile, struct function function) {
    if (function.full_name == function.name)
        function.full_name = NO_TEXT;
    uint32_t id = dictionary_intern(&profile->function_ids, &function, sizeof function);
    if (id == profile->functions.count)
        VECTOR_PUSH(profile->functions, function);
    return id;
}

uint32_t profile_frame(struct profile *profile, struct frame frame) {
    for (size_t id = profile->frame_ids.entries.count; id < profile->frames.count; id++)
        dictionary_intern(&profile->frame_ids, &profile->frames.items[id], sizeof frame);
    uint32_t id = dictionary_intern(&profile->frame_ids, &frame, sizeof frame);
    if (id == profile->frames.count)
        VECTOR_PUSH(profile->frames, frame);
    return id;
}

uint32_t profile_bare_frame(struct profile *profile, struct function function) {
    return profile_frame(profile, (struct frame){.function = profile_function(profile, function)});
}

uint32_t profile_named_frame(struct profile *profile, enum function_kind kind, const char *name) {
    struct function function = {.name = profile_text(profile, name), .module = NO_ID, .kind = kind};
    return profile_bare_frame(profile, function);
}

uint32_t profile_find_metric(const struct profile *profile, const char *name) {
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (!strcmp(text_of(profile, profile->metrics.items[i].name), name))
            return i;
    return NO_ID;
}

uint32_t profile_metric_for(const struct profile *profile, enum meaning meaning) {
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.items[i].meaning == meaning)
            return i;
    return NO_ID;
}

uint32_t profile_metric(struct profile *profile, const char *name, enum meaning meaning,
                        enum unit unit, double scale, uint32_t flags) {
    uint32_t found = profile_find_metric(profile, name);
    if (found != NO_ID)
        return found;
    struct metric metric = {.scale = scale, .flags = flags, .meaning = meaning, .unit = unit};
    metric.name = profile_text(profile, name);
    metric.unit_name = profile_text(profile, unit_names[unit]);
    VECTOR_PUSH(profile->metrics, metric);
    return (uint32_t)profile->metrics.count - 1;
}

uint32_t profile_add_rank(struct profile *profile, uint32_t number) {
    VECTOR_PUSH(profile->ranks, (struct rank){.number = number,
                                              .wall = NAN,
                                              .cpu = NAN,
                                              .peak_memory = NAN,
                                              .startup = NAN,
                                              .shutdown = NAN,
                                              .paused = NAN});
    return (uint32_t)profile->ranks.count - 1;
}

uint32_t profile_add_thread(struct profile *profile, struct thread thread) {
    VECTOR_PUSH(profile->threads, thread);
    return (uint32_t)profile->threads.count - 1;
}

struct table *profile_add_table(struct profile *profile, enum table_shape shape) {
    struct table *table = allocate(1, sizeof *table);
    table->shape = shape;
    VECTOR_PUSH(table->nodes, (struct node){NO_ID, NO_ID});
    VECTOR_PUSH(profile->tables, table);
    return table;
}

const struct table *profile_table_of(const struct profile *profile, uint32_t metric) {
    for (size_t i = 0; i < profile->tables.count; i++) {
        const struct table *table = profile->tables.items[i];
        for (size_t column = 0; column < table->columns.count; column++)
            if (table->columns.items[column].metric == metric)
                return table;
    }
    return NULL;
}

static struct fact *find_fact(const struct profile *profile, const char *key) {
    for (size_t i = 0; i < profile->facts.count; i++)
        if (!strcmp(text_of(profile, profile->facts.items[i].key), key))
            return &profile->facts.items[i];
    return NULL;
}

void profile_set_fact(struct profile *profile, const char *key, const char *value) {
    struct fact *found = find_fact(profile, key);
    struct fact fact = {.key = profile_text(profile, key)};
    fact.value = profile_text(profile, value);
    if (found)
        *found = fact;
    else
        VECTOR_PUSH(profile->facts, fact);
}

const char *profile_fact(const struct profile *profile, const char *key) {
    const struct fact *found = find_fact(profile, key);
    return found ? text_of(profile, found->value) : NULL;
}

static struct counter *find_counter(const struct profile *profile, const char *name) {
    for (size_t i = 0; i < profile->counters.count; i++)
        if (!strcmp(text_of(profile, profile->counters.items[i].name), name))
            return &profile->counters.items[i];
    return NULL;
}

void profile_set_counter(struct profile *profile, const char *name, const char *unit,
                         double value) {
    struct counter *found = find_counter(profile, name);
    struct counter counter = {.name = profile_text(profile, name), .value = value};
    counter.unit = profile_text(profile, unit);
    if (found)
        *found = counter;
    else
        VECTOR_PUSH(profile->counters, counter);
}

double profile_counter(const struct profile *profile, const char *name) {
    const struct counter *found = find_counter(profile, name);
    return found ? found->value : NAN;
}

void profile_note(struct profile *profile, struct note note) {
    if (dictionary_intern(&profile->note_ids, &note, sizeof note) == profile->notes.count)
        VECTOR_PUSH(profile->notes, note);
}

void profile_warn(struct profile *profile, const char *format, ...) {
    char sentence[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    profile_note(profile, (struct note){NOTE_SENTENCE, .subject = profile_text(profile, sentence)});
}

const char *module_path(const struct profile *profile, uint32_t module) {
    return module == NO_ID ? NULL : text_of(profile, profile->modules.items[module].path);
}

const char *module_name(const struct profile *profile, uint32_t module) {
    return module == NO_ID ? NULL : text_base_name(module_path(profile, module));
}
