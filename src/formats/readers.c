#include "base/text.h"
#include "formats/nprof/nprof.h"
#include "formats/reader.h"

#include <string.h>

static bool recognise_nprof(const struct preview *preview) {
    return nprof_recognise(preview->bytes, preview->size);
}

static struct profile *read_nprof(struct input *input, struct error *error) {
    int file = input_plain_file(input);
    if (file >= 0)
        return nprof_open(file, input_path(input), input_options(input)->skim, error);
    const uint8_t *bytes;
    size_t size;
    return input_bytes(input, &bytes, &size, error) ? nprof_read(bytes, size, error) : NULL;
}

// Our own files come with their profile.
static const struct reader reader_nprof = {.name = "nprof", .recognise = recognise_nprof};

extern const struct reader reader_gperftools, reader_gperftools_raw, reader_perf_data,
    reader_pprof_proto, reader_petsc_xml, reader_petsc_csv, reader_petsc_text, reader_petsc_detail,
    reader_callgrind, reader_memcheck, reader_pprof_text, reader_perf_report, reader_perf_script,
    reader_perf_stat, reader_simpleprofiler, reader_folded, reader_gmon, reader_gprof,
    reader_massif, reader_speedscope;

// Those with a signature come first, and the loosest last.
static const struct reader *const readers[] = {
    &reader_nprof,       &reader_gperftools,  &reader_gperftools_raw, &reader_perf_data,
    &reader_gmon,        &reader_pprof_proto, &reader_speedscope,     &reader_petsc_xml,
    &reader_petsc_csv,   &reader_petsc_text,  &reader_petsc_detail,   &reader_callgrind,
    &reader_massif,      &reader_memcheck,    &reader_gprof,          &reader_pprof_text,
    &reader_perf_report, &reader_perf_script, &reader_perf_stat,      &reader_simpleprofiler,
    &reader_folded};

static void refuse(const char *reason, struct error *error) {
    AUTO(buffer_free) struct buffer known = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        text_add_item(&known, readers[i]->name);
    error_set(error, "%s (known formats: %s, run directory)", reason, buffer_text(&known));
}

bool reader_recognises(const struct reader *reader, const struct preview *preview) {
    if (reader->signature)
        return preview->size >= strlen(reader->signature) &&
               !memcmp(preview->bytes, reader->signature, strlen(reader->signature));
    for (size_t i = 0; reader->recognise_line && i < preview->lines.count; i++)
        if (reader->recognise_line(preview->lines.items[i].text))
            return true;
    return reader->recognise && reader->recognise(preview);
}

struct profile *reader_read(const struct reader *reader, struct input *input, struct error *error) {
    if (reader == &reader_nprof)
        return read_nprof(input, error);
    struct profile *profile = profile_new(reader->name);
    profile_add_rank(profile, 0);
    if (reader->read(input, profile, error))
        return profile;
    profile_free(profile);
    return NULL;
}

static bool find_reader(struct input *input, bool is_start, size_t *index) {
    for (*index = 0; *index < COUNT_OF(readers); ++*index) {
        if (!is_start && !readers[*index]->anywhere)
            continue;
        input_follow_landmark(input, &readers[*index]->landmark);
        if (reader_recognises(readers[*index], input_last_preview(input)))
            return true;
    }
    return false;
}

static const struct reader *recognise(struct input *input, struct error *error) {
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (readers[i]->opening && input_opens_with(input, readers[i]->opening))
            return readers[i];
    const struct preview *preview = input_preview(input);
    bool empty = !preview->size && !preview->lines.count;
    size_t index;
    bool found = find_reader(input, true, &index);
    if (!found && input_lengthen_preview(input)) // one deep stack can fill a stretch
        found = find_reader(input, true, &index);
    while (!found && !preview->is_last) {
        preview = input_preview(input);
        found = find_reader(input, false, &index);
    }
    if (!found)
        refuse(empty ? "the file is empty" : "unknown format", error);
    return found ? readers[index] : NULL;
}

struct profile *read_any_format(struct input *input, struct error *error) {
    const struct reader *reader = recognise(input, error);
    struct profile *profile = reader ? reader_read(reader, input, error) : NULL;
    if (!input_check(input, error)) {
        profile_free(profile);
        return NULL;
    }
    if (input_was_cut(input) && !profile)
        error_add_context(error, "the compressed data is cut short");
    if (input_was_cut(input) && profile) {
        profile->complete = false;
        profile_warn(profile, "The compressed file is cut short; this is the part before the cut.");
    }
    return profile;
}
