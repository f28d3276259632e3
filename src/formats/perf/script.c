// The text of `perf script`: a header for each sample, then its frames, leaf first.
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/perf/events.h"
#include "formats/perf/script_lines.h"

struct known_frame {
    uint64_t address;
    uint32_t frame;         // NO_ID for a line that is no frame
    uint32_t inlined_frame; // or NO_ID
    uint32_t next_line;     // that came after it last time, or NO_ID
};

struct step {
    uint32_t line, node;
};

struct script {
    struct profile *profile;
    struct dictionary lines, events;
    VECTOR(struct known_frame) known; // by line
    VECTOR(struct table *) tables;    // by event
    struct id_map thread_of;
    struct strays strays;
    bool is_terse;         // its headers are not certain ones
    struct buffer waiting; // a line that is a header if a frame follows
    bool after_blank, warned_of_tid;

    // The sample being read.
    struct table *table; // or NULL
    uint32_t event, thread, own_line;
    double weight;
    VECTOR(uint32_t) stack; // of lines

    // The sample before, root first. The next often starts alike.
    struct table *last_table;
    VECTOR(struct step) last_path;
};

typedef bool frame_parser(char *text, struct frame_line *frame);

static bool holds_frame(const char *text, frame_parser *parse, bool object_needed) {
    struct frame_line frame;
    AUTO_FREE char *copy = copy_text(text);
    return parse(copy, &frame) && (!object_needed || *frame.object);
}

// As perf prints one: a tab, and an address in 16 columns.
static bool is_exact_frame(const struct line *line) {
    return line->text[0] == '\t' && line->size > 18 && line->text[16] != ' ' &&
           line->text[17] == ' ' && holds_frame(line->text, parse_frame_line, false);
}

static bool has_sample(const struct preview *preview, bool certain) {
    struct sample_header header;
    for (size_t i = 0; i < preview->lines.count; i++) {
        const struct line *line = &preview->lines.items[i];
        if (line->text[0] == '#' || line->text[0] == '\t' ||
            !parse_sample_header(line->text, &header) || header.is_record ||
            header.is_certain != certain)
            continue;
        if (holds_frame(header.rest, parse_own_frame, !certain && !header.has_time))
            return true;
        for (size_t below = 1; below < 3 && i + below < preview->lines.count; below++)
            if (certain || header.has_time ? holds_frame(line[below].text, parse_frame_line, false)
                                           : is_exact_frame(&line[below]))
                return true;
    }
    return false;
}

static bool recognise(const struct preview *preview) {
    return has_sample(preview, true) || has_sample(preview, false);
}

// Generated code is named as flame graph tools name it: without quotes, and without the "L" that
// starts a Java class. The full name stays as it is.
static uint32_t generated_frame(struct profile *profile, const char *symbol, uint32_t module) {
    struct buffer name = {0};
    for (const char *next =
             symbol + (*symbol == 'L' && strchr(symbol, '/') && strstr(symbol, ";::"));
         *next; next++)
        if (*next != '"' && *next != '\'')
            buffer_add_char(&name, *next);
    text_id plain = profile_take_text(profile, buffer_take(&name));
    return profile_bare_frame(
        profile, (struct function){plain, profile_text(profile, symbol), .module = module});
}

static struct known_frame learn_frame(struct profile *profile, char *text, frame_parser *parse) {
    struct frame_line line;
    if (!parse(text, &line))
        return (struct known_frame){.frame = NO_ID};
    uint32_t module = line.inlined ? NO_ID : foreign_module(profile, line.object);
    struct known_frame known = {
        .address = line.address, .inlined_frame = NO_ID, .next_line = NO_ID};
    if (!*line.symbol || !strcmp(line.symbol, "[unknown]")) {
        known.frame = foreign_nameless_frame(profile, profile_text(profile, "[unknown]"), module);
    } else if (text_starts_with(text_base_name(line.object), "perf-") &&
               ends_with(line.object, ".map")) {
        known.frame = generated_frame(profile, line.symbol, module);
    } else {
        known.frame = foreign_frame(profile, line.symbol, module, 0);
    }
    if (line.inlined)
        known.inlined_frame = foreign_frame(profile, line.symbol, module, FRAME_INLINED);
    return known;
}

// NO_ID if the text is no frame.
static uint32_t frame_line(struct script *script, const char *text, size_t size,
                           frame_parser *parse) {
    uint32_t id = dictionary_find(&script->lines, text, size);
    if (id != NO_ID)
        return id;
    AUTO_FREE char *copy = copy_bytes(text, size);
    struct known_frame known = learn_frame(script->profile, copy, parse);
    if (known.frame == NO_ID)
        return NO_ID;
    VECTOR_PUSH(script->known, known);
    return dictionary_intern(&script->lines, text, size);
}

// A frame mostly has the caller that it had last time, and comparing costs less than looking up.
static uint32_t next_frame_line(struct script *script, const struct line *line) {
    if (!script->stack.count)
        return frame_line(script, line->text, line->size, parse_frame_line);
    uint32_t callee = script->stack.items[script->stack.count - 1];
    uint32_t id = script->known.items[callee].next_line;
    if (id != NO_ID && dictionary_matches(&script->lines, id, line->text, line->size))
        return id;
    id = frame_line(script, line->text, line->size, parse_frame_line);
    if (id != NO_ID)
        script->known.items[callee].next_line = id;
    return id;
}

static struct step step_into(struct script *script, struct step from, uint32_t line) {
    const struct known_frame *known = script->known.items;
    // Without a holder at the same address, "(inlined)" only marks another name of a function.
    bool inlined = known[line].inlined_frame != NO_ID && from.line != NO_ID &&
                   known[from.line].address == known[line].address;
    uint32_t frame = inlined ? known[line].inlined_frame : known[line].frame;
    return (struct step){line, table_child(script->table, from.node, frame)};
}

// Empties the stack.
static uint32_t node_of_stack(struct script *script) {
    size_t left = script->stack.count, shared = 0;
    const uint32_t *lines = script->stack.items;
    struct step step = {NO_ID, ROOT_NODE};
    for (; left && script->last_table == script->table && shared < script->last_path.count &&
           script->last_path.items[shared].line == lines[left - 1];
         left--)
        step = script->last_path.items[shared++];
    script->last_table = script->table;
    script->last_path.count = shared;
    for (; left; left--) {
        step = step_into(script, step, lines[left - 1]);
        VECTOR_PUSH(script->last_path, step);
    }
    script->stack.count = 0;
    return step.node;
}

static void finish_sample(struct script *script) {
    struct table *table = script->table;
    if (!table)
        return;
    if (!script->stack.count && script->own_line != NO_ID)
        VECTOR_PUSH(script->stack, script->own_line);
    uint32_t node = node_of_stack(script);
    double *cell = table_cell(table, table_series(table, SERIES_THREAD, script->thread), node);
    cell[0] += script->weight;
    cell[1]++;
    script->table = NULL;
}

static struct table *add_event(struct profile *profile, const char *event, bool has_period) {
    if (!*event) {
        event = has_period ? "events" : "samples";
        profile_warn(profile, "The samples do not name their event, so if several were recorded "
                              "they are mixed. `perf script -F +event` tells them apart.");
    }
    if (!has_period && !event_is_clock(event) && !event_is_tracepoint(event))
        profile_warn(profile,
                     "The samples have no period, so each counts as 1, though perf may "
                     "have given them unequal weights. `perf script -F +period` has them.");
    bool in_seconds = event_is_clock(event) && has_period;
    uint32_t metric =
        event_metric(profile, event, in_seconds ? UNIT_SECONDS : UNIT_COUNT, in_seconds ? 1e-9 : 1);
    return metric < profile->tables.count ? profile->tables.items[metric]
                                          : foreign_sample_table(profile, metric);
}

static struct table *table_of_event(struct script *script, const struct sample_header *header) {
    if (!script->events.entries.count ||
        !dictionary_matches(&script->events, script->event, header->event, header->event_size))
        script->event = dictionary_intern(&script->events, header->event, header->event_size);
    if (script->event == script->tables.count) {
        struct table *table = add_event(
            script->profile, dictionary_text(&script->events, script->event), header->has_period);
        VECTOR_PUSH(script->tables, table);
    }
    return script->tables.items[script->event];
}

static void start_sample(struct script *script, const struct sample_header *header) {
    struct profile *profile = script->profile;
    uint32_t known = (uint32_t)profile->threads.count;
    script->table = table_of_event(script, header);
    script->weight = header->has_period ? (double)header->period : 1;
    uint64_t key = header->has_tid
                       ? header->tid
                       : id_pair(1, profile_bytes(profile, header->command, header->command_size));
    script->thread = id_map_intern(&script->thread_of, key, known);
    if (script->thread == known)
        profile_add_thread(profile, (struct thread){.number = known,
                                                    .pid = (uint32_t)header->pid,
                                                    .tid = (uint32_t)header->tid});
    text_id *name = &profile->threads.items[script->thread].name;
    if (!dictionary_matches(&profile->strings, *name, header->command, header->command_size))
        *name = profile_bytes(profile, header->command, header->command_size);
}

static void read_comment(struct profile *profile, char *text) {
    static const char *const facts[][2] = {{"cmdline", FACT_COMMAND},
                                           {"arch", FACT_ARCHITECTURE},
                                           {"perf version", FACT_VERSION},
                                           {"captured on", FACT_DATE}};
    char *colon = strchr(text, ':');
    if (!colon)
        return;
    *colon = '\0';
    const char *key = trim(text + 1), *value = trim(colon + 1);
    if (!strcmp(key, "hostname"))
        profile->ranks.items[0].host = profile_text(profile, value);
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (!strcmp(key, facts[i][0]))
            profile_set_fact(profile, facts[i][1], value);
}

static uint32_t own_frame_line(struct script *script, const char *rest) {
    return *skip_blanks(rest) ? frame_line(script, rest, strlen(rest), parse_own_frame) : NO_ID;
}

static bool is_header(struct script *script, const struct line *line,
                      struct sample_header *header) {
    if (!line->size || line->text[0] == '\t' || line->text[0] == '#' ||
        !parse_sample_header(line->text, header))
        return false;
    if (header->is_certain || !script->is_terse)
        return header->is_certain;
    if (header->has_time || own_frame_line(script, header->rest) != NO_ID)
        return true;
    return (script->after_blank || !script->stack.count) &&
           !holds_frame(line->text, parse_frame_line, false);
}

static bool read_header(struct script *script, const struct line *line,
                        const struct sample_header *header, struct error *error) {
    finish_sample(script);
    if (header->is_record) {
        if (text_starts_with(header->event, "PERF_RECORD_LOST"))
            profile_warn(script->profile, "perf lost samples while it recorded.");
        return true;
    }
    if (script->events.entries.count >= MOST_EVENTS)
        return fail_at_line(error, line, "there are over %d kinds of event", MOST_EVENTS);
    if (header->unclear_tid && header->is_certain && !script->warned_of_tid) {
        script->warned_of_tid = true;
        profile_warn(script->profile,
                     "Line %zu is ambiguous: %.0f is read as a thread's id, but could be a period. "
                     "`perf script -F +time` settles it.",
                     line->number, (double)header->tid);
    }
    script->own_line = own_frame_line(script, header->rest);
    buffer_truncate(&script->waiting, 0);
    if (header->is_certain || header->has_time || script->own_line != NO_ID) {
        start_sample(script, header);
        return strays_note_data(&script->strays, line, error);
    }
    // Any text could be such a header, so it waits for a frame.
    buffer_add_text(&script->waiting, line->text);
    return true;
}

static bool is_source_line(const struct script *script, const struct line *line) {
    if (script->stack.count)
        return line->text[0] == ' ';
    return script->table && script->own_line != NO_ID && strspn(line->text, " ") == 2;
}

static bool read_line(struct script *script, struct line *line, struct error *error) {
    struct sample_header header;
    bool starts_sample = is_header(script, line, &header);
    script->after_blank = script->is_terse && !*skip_blanks(line->text);
    if (starts_sample)
        return read_header(script, line, &header, error);
    if (script->waiting.size && is_exact_frame(line)) {
        parse_sample_header(script->waiting.data, &header);
        start_sample(script, &header);
        buffer_truncate(&script->waiting, 0);
    }
    uint32_t frame = script->table && line->size ? next_frame_line(script, line) : NO_ID;
    if (frame != NO_ID)
        VECTOR_PUSH(script->stack, frame);
    else if (line->text[0] == '#')
        read_comment(script->profile, line->text);
    else if (!is_source_line(script, line))
        strays_add(&script->strays, line);
    const char *excess = script->table ? foreign_excess(script->table, script->stack.count) : NULL;
    if (excess)
        return fail_at_line(error, line, "%s", excess);
    return frame == NO_ID || strays_note_data(&script->strays, line, error);
}

static bool read_script(struct input *input, struct profile *profile, struct error *error) {
    struct script script = {.profile = profile};
    const struct preview *preview = input_last_preview(input);
    script.is_terse = !has_sample(preview, true) && has_sample(preview, false);
    bool valid = true, cut = false;
    struct line line = {0};
    while (valid && !cut && input_line(input, &line)) {
        cut = line.unfinished && script.table && *skip_blanks(line.text) &&
              !ends_with(line.text, ")") && !script.strays.pending;
        valid = cut || read_line(&script, &line, error);
    }
    if (cut)
        foreign_cut_short(script.profile, "line", line.number);
    if (!cut || line.text[0] != '\t')
        finish_sample(&script);
    events_finish(script.profile);
    strays_warn(&script.strays, script.profile);
    dictionary_free(&script.lines);
    dictionary_free(&script.events);
    buffer_free(&script.waiting);
    VECTOR_FREE(script.tables);
    VECTOR_FREE(script.known);
    VECTOR_FREE(script.stack);
    VECTOR_FREE(script.last_path);
    id_map_free(&script.thread_of);
    return valid;
}

const struct reader reader_perf_script = {
    .name = "perf-script", .recognise = recognise, .read = read_script};
