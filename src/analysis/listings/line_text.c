#include "analysis/listings/line_text.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

struct source {
    struct source_file file; // empty when it could not be read
    bool doubted;
};

struct reader {
    const struct profile *profile;
    const struct source_options *options;
    struct listing *listing;
    struct dictionary names;
    VECTOR(struct source) sources; // by name
};

#define WARN(reader, ...)                                                                          \
    VECTOR_PUSH((reader)->listing->warnings, listing_text((reader)->listing, __VA_ARGS__))

// Valid until the next call.
static struct source *source_named(struct reader *reader, const char *name) {
    uint32_t id = dictionary_intern(&reader->names, name, strlen(name));
    if (id == reader->sources.count) {
        struct source source = {0};
        struct error error;
        if (!source_file_open(&source.file, name, &reader->options->folders, &error) &&
            !reader->options->most_found)
            WARN(reader, "Cannot read %s. If the source has moved, give --source-path DIR.",
                 error.message);
        VECTOR_PUSH(reader->sources, source);
    }
    return &reader->sources.items[id];
}

static bool is_newer_than_binary(const struct profile *profile, uint32_t function,
                                 struct timespec modified) {
    uint32_t module = profile->functions.items[function].module;
    struct stat binary;
    if (module == NO_ID || stat(module_path(profile, module), &binary))
        return false;
    return modified.tv_sec != binary.st_mtim.tv_sec ? modified.tv_sec > binary.st_mtim.tv_sec
                                                    : modified.tv_nsec > binary.st_mtim.tv_nsec;
}

static bool is_newer_than_run(const struct profile *profile, struct timespec modified) {
    const char *date = profile_fact(profile, FACT_DATE);
    struct tm parts = {0};
    return date && strptime(date, "%Y-%m-%dT%H:%M:%SZ", &parts) && modified.tv_sec > timegm(&parts);
}

static void check_for_change(struct reader *reader, struct source *source, uint32_t function,
                             uint32_t last_line) {
    const struct source_file *file = &source->file;
    if (!file->path || source->doubted)
        return;
    const char *sign = NULL;
    bool is_script = is_python(reader->profile, &reader->profile->functions.items[function]);
    if (last_line > source_file_length(file))
        sign = listing_text(reader->listing, "it ends before line %u", last_line);
    else if (!is_script && is_newer_than_binary(reader->profile, function, file->modified))
        sign = "it is newer than the binary";
    else if (is_newer_than_run(reader->profile, file->modified))
        sign = "it is newer than the run";
    source->doubted = sign != NULL;
    if (sign)
        WARN(reader, "%s may have changed since %s: %s. Figures may stand beside the wrong lines.",
             file->path, is_script ? "it was loaded" : "the build", sign);
}

static void add_line(struct reader *reader, struct annotated_function *function,
                     const struct source_file *file, struct source_line line) {
    AUTO_FREE char *text = source_file_line(file, line.line);
    line.text = listing_copy(reader->listing, text);
    VECTOR_PUSH(function->lines, line);
}

// Adds the lines of one file, which come in order, and their context. Says if the file was read.
static bool add_file(struct reader *reader, struct annotated_function *function,
                     const struct source_line *lines, size_t count) {
    struct source unnamed = {0};
    struct source *source = lines->file ? source_named(reader, lines->file) : &unnamed;
    check_for_change(reader, source, function->row.label.function, lines[count - 1].line);
    uint64_t context = reader->options->context, length = source_file_length(&source->file);
    uint64_t next = 1;
    for (size_t i = 0; i < count; i++) {
        struct source_line idle = {
            .name = lines[i].name, .file = lines[i].file, .mix = MIX_UNKNOWN};
        uint64_t line = lines[i].line, end = line + context + 1;
        // A mark in place of one line would save nothing.
        if (line > next + context + (i > 0 && context > 0))
            next = line - context;
        for (; next < line && next <= length; next++) {
            idle.line = (uint32_t)next;
            add_line(reader, function, &source->file, idle);
        }
        add_line(reader, function, &source->file, lines[i]);
        if (i + 1 < count && lines[i + 1].line < end)
            end = lines[i + 1].line;
        for (next = line + 1; next < end && next <= length; next++) {
            idle.line = (uint32_t)next;
            add_line(reader, function, &source->file, idle);
        }
    }
    return length > 0;
}

static bool add_files(struct reader *reader, struct annotated_function *function) {
    struct annotated_function bare = *function;
    *function = (struct annotated_function){.row = bare.row};
    const struct source_line *lines = bare.lines.items;
    bool found = false;
    for (size_t first = 0, end = 0; first < bare.lines.count; first = end) {
        while (end < bare.lines.count && lines[end].file == lines[first].file)
            end++;
        found |= add_file(reader, function, lines + first, end - first);
    }
    VECTOR_FREE(bare.lines);
    return found;
}

void annotation_add_text(struct annotation *annotation, const struct profile *profile,
                         const struct source_options *options) {
    struct reader reader = {
        .profile = profile, .options = options, .listing = &annotation->listing};
    size_t kept = 0, most = options->most_found;
    for (size_t i = 0; i < annotation->functions.count; i++) {
        struct annotated_function function = annotation->functions.items[i];
        bool has_room = !most || kept < most;
        if (has_room && (add_files(&reader, &function) || !most))
            annotation->functions.items[kept++] = function;
        else
            VECTOR_FREE(function.lines);
    }
    annotation->functions.count = kept;
    for (size_t i = 0; i < reader.sources.count; i++)
        source_file_close(&reader.sources.items[i].file);
    VECTOR_FREE(reader.sources);
    dictionary_free(&reader.names);
}
