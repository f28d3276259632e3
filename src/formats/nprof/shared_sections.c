// The sections that all tables share: dictionaries, and the facts of the run.
#include "formats/nprof/coding.h"
#include "formats/nprof/sections.h"

#include <string.h>

#define MODULE_FIELDS "iii"
#define FUNCTION_FIELDS "iiiii"
#define FRAME_FIELDS "iiii"
// The meaning has its own section, and the unit follows from its name.
#define METRIC_FIELDS "iini--"
#define RANK_FIELDS "iinnnnnn"
#define THREAD_FIELDS "iiiii---------------------" // the rest has its own section
#define FACT_FIELDS "ii"
#define COUNTER_FIELDS "iin"
#define SENTENCE_FIELDS "i"
#define NOTE_FIELDS "iiiinnnnnnnnnnnnnnnnnnnn"

_Static_assert(sizeof(struct module) == 12 && sizeof(struct function) == 20 &&
                   sizeof(struct frame) == 16 && sizeof(struct metric) == 32 &&
                   sizeof(struct rank) == 56 && sizeof(struct thread) == 104 &&
                   sizeof(struct fact) == 8 && sizeof(struct counter) == 16 &&
                   sizeof(struct note) == 176,
               "the fields above spell the model's records; a new member needs a new section");

static void encode_strings(struct buffer *out, const struct profile *profile) {
    const struct dictionary *strings = &profile->strings;
    for (size_t i = 0; i < strings->entries.count; i++)
        buffer_add(out, strings->entries.items[i].bytes, strings->entries.items[i].size + 1);
    // Reading adds this string. With it here, a file that is read and written again is unchanged.
    if (dictionary_find(strings, NPROF_FORMAT, strlen(NPROF_FORMAT)) == NO_ID)
        buffer_add(out, NPROF_FORMAT, sizeof NPROF_FORMAT);
}

static void decode_strings(struct cursor *in, struct profile *profile) {
    for (text_id id = 0; cursor_left(in); id++)
        if (profile_text(profile, cursor_text(in)) != id)
            cursor_fail(in, id ? "a string is repeated" : "the first string is not empty");
}

static void encode_code(struct buffer *out, const struct profile *profile) {
    ENCODE_VECTOR(out, MODULE_FIELDS, profile->modules);
    ENCODE_VECTOR(out, FUNCTION_FIELDS, profile->functions);
    ENCODE_VECTOR(out, FRAME_FIELDS, profile->frames);
}

static void decode_code(struct cursor *in, struct profile *profile) {
    size_t count;
    struct module *modules = decode_records(in, MODULE_FIELDS, &count);
    for (size_t i = 0; i < count; i++)
        if (profile_module(profile, modules[i]) != i)
            cursor_fail(in, "a module is repeated");
    free(modules);
    struct function *functions = decode_records(in, FUNCTION_FIELDS, &count);
    for (size_t i = 0; i < count; i++)
        if (profile_function(profile, functions[i]) != i)
            cursor_fail(in, "a function is repeated");
    free(functions);
    AUTO_FREE struct frame *frames = decode_records(in, FRAME_FIELDS, &count);
    for (size_t i = 0; i < count; i++)
        if (profile_frame(profile, frames[i]) != i)
            cursor_fail(in, "a frame is repeated");
}

static void encode_ranks(struct buffer *out, const struct profile *profile) {
    ENCODE_VECTOR(out, RANK_FIELDS, profile->ranks);
    ENCODE_VECTOR(out, THREAD_FIELDS, profile->threads);
}

static void decode_ranks(struct cursor *in, struct profile *profile) {
    DECODE_VECTOR(in, RANK_FIELDS, profile->ranks);
    DECODE_VECTOR(in, THREAD_FIELDS, profile->threads);
}

static void encode_info(struct buffer *out, const struct profile *profile) {
    buffer_add_varint(out, profile->complete);
    ENCODE_VECTOR(out, METRIC_FIELDS, profile->metrics);
    ENCODE_VECTOR(out, FACT_FIELDS, profile->facts);
    ENCODE_VECTOR(out, COUNTER_FIELDS, profile->counters);
    VECTOR(text_id) sentences = {0};
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i].topic == NOTE_SENTENCE)
            VECTOR_PUSH(sentences, profile->notes.items[i].subject);
    ENCODE_VECTOR(out, SENTENCE_FIELDS, sentences);
    VECTOR_FREE(sentences);
}

static void decode_info(struct cursor *in, struct profile *profile) {
    uint64_t complete = cursor_varint(in);
    if (complete > 1)
        cursor_fail(in, "the mark of completeness is neither 0 nor 1");
    profile->complete = complete;
    DECODE_VECTOR(in, METRIC_FIELDS, profile->metrics);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        struct metric *metric = &profile->metrics.items[i];
        size_t texts = profile->strings.entries.count;
        if (metric->name < texts && metric->unit_name < texts)
            metric->unit = unit_named(text_of(profile, metric->unit_name));
        else
            cursor_fail(in, "a metric names a string that does not exist");
    }
    DECODE_VECTOR(in, FACT_FIELDS, profile->facts);
    DECODE_VECTOR(in, COUNTER_FIELDS, profile->counters);
    size_t count;
    AUTO_FREE text_id *sentences = decode_records(in, SENTENCE_FIELDS, &count);
    if (count > profile->strings.entries.count)
        cursor_fail(in, "there are more sentences than strings");
    for (size_t i = 0; i < count && i < profile->strings.entries.count; i++)
        profile_note(profile, (struct note){NOTE_SENTENCE, .subject = sentences[i]});
}

bool encode_notes(struct buffer *out, const struct profile *profile) {
    for (size_t i = 0; i < profile->notes.count; i++)
        if (profile->notes.items[i].topic != NOTE_SENTENCE) {
            ENCODE_VECTOR(out, NOTE_FIELDS, profile->notes);
            return true;
        }
    return false;
}

void decode_notes(struct cursor *in, struct profile *profile) {
    size_t count;
    AUTO_FREE struct note *notes = decode_records(in, NOTE_FIELDS, &count);
    VECTOR_FREE(profile->notes);
    dictionary_free(&profile->note_ids);
    for (size_t i = 0; i < count; i++)
        profile_note(profile, notes[i]);
}

void encode_meanings(struct buffer *out, const struct profile *profile) {
    for (size_t i = 0; i < profile->metrics.count; i++)
        buffer_add_varint(out, profile->metrics.items[i].meaning);
}

void decode_meanings(struct cursor *in, struct profile *profile) {
    for (size_t i = 0; i < profile->metrics.count; i++) {
        uint64_t meaning = cursor_varint(in);
        profile->metrics.items[i].meaning =
            meaning < MEANING_COUNT ? (enum meaning)meaning : MEANING_PLAIN;
    }
}

const struct shared_section shared_sections[SHARED_SECTION_COUNT] = {
    {"TEXT", encode_strings, decode_strings},
    {"CODE", encode_code, decode_code},
    {"RANK", encode_ranks, decode_ranks},
    {"INFO", encode_info, decode_info},
};
