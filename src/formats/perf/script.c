// The text of `perf script`: a header for each sample, then its frames, leaf first.
#include "base/text.h"
#include "formats/foreign.h"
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
    struct id_map thread_of;
    struct strays strays;

    // The sample being read.
    struct table *table; // or NULL
    uint32_t event, thread, own_line;
    double weight;
    VECTOR(uint32_t) stack; // of lines

    // The sample before, root first. The next often starts alike.
    struct table *last_table;
    VECTOR(struct step) last_path;
};

enum {
    MOST_EVENTS = 500
};

static bool recognise(const struct preview *preview) {
    struct sample_header header;
    for (size_t i = 0; i < preview->lines.count; i++) {
        const struct line *line = &preview->lines.items[i];
        if (line->text[0] == '#' || !parse_sample_header(line->text, &header))
            continue;
        for (size_t below = 0; below < 3 && i + below < preview->lines.count; below++) {
            struct frame_line frame;
            char *copy = copy_text(below ? line[below].text : header.rest);
            bool is_frame = parse_frame_line(copy, &frame);
            free(copy);
            if (is_frame)
                return true;
        }
    }
    return false;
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
    struct function function = {.name = profile_text(profile, buffer_text(&name)),
                                .module = module};
    function.full_name = profile_text(profile, symbol);
    buffer_free(&name);
    return profile_frame(profile, (struct frame){.function = profile_function(profile, function)});
}

static struct known_frame learn_frame(struct profile *profile, char *text) {
    struct frame_line line;
    if (!parse_frame_line(text, &line))
        return (struct known_frame){.frame = NO_ID};
    uint32_t module = line.inlined ? NO_ID : foreign_module(profile, line.object);
    struct known_frame known = {
        .address = line.address, .inlined_frame = NO_ID, .next_line = NO_ID};
    if (!*line.symbol || !strcmp(line.symbol, "[unknown]")) {
        struct function nameless = {
            .name = profile_text(profile, "[unknown]"), .module = module, .kind = KIND_NAMELESS};
        known.frame =
            profile_frame(profile, (struct frame){.function = profile_function(profile, nameless)});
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
static uint32_t frame_line(struct script *script, const char *text, size_t size) {
    uint32_t id = dictionary_find(&script->lines, text, size);
    if (id != NO_ID)
        return id;
    char *copy = copy_bytes(text, size);
    struct known_frame known = learn_frame(script->profile, copy);
    free(copy);
    if (known.frame == NO_ID)
        return NO_ID;
    VECTOR_PUSH(script->known, known);
    return dictionary_intern(&script->lines, text, size);
}

// A frame mostly has the caller that it had last time, and comparing costs less than looking up.
static uint32_t next_frame_line(struct script *script, const struct line *line) {
    if (!script->stack.count)
        return frame_line(script, line->text, line->size);
    uint32_t callee = script->stack.items[script->stack.count - 1];
    uint32_t id = script->known.items[callee].next_line;
    if (id != NO_ID && dictionary_matches(&script->lines, id, line->text, line->size))
        return id;
    id = frame_line(script, line->text, line->size);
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

static bool is_clock(const struct sample_header *header) {
    return text_starts_with(header->event, "cpu-clock") ||
           text_starts_with(header->event, "task-clock");
}

static struct table *table_of_event(struct script *script, const struct sample_header *header) {
    struct profile *profile = script->profile;
    if (!script->events.entries.count ||
        !dictionary_matches(&script->events, script->event, header->event, header->event_size))
        script->event = dictionary_intern(&script->events, header->event, header->event_size);
    uint32_t id = script->event;
    if (id < profile->tables.count)
        return profile->tables.items[id];
    bool in_seconds = is_clock(header) && header->has_period;
    return foreign_sample_table(
        profile, profile_metric(profile, dictionary_text(&script->events, id),
                                in_seconds ? "seconds" : "count", in_seconds ? 1e-9 : 1, 0));
}

static void start_sample(struct script *script, const struct sample_header *header) {
    struct profile *profile = script->profile;
    uint32_t known = (uint32_t)profile->threads.count;
    script->table = table_of_event(script, header);
    script->weight = header->has_period ? (double)header->period : 1;
    script->thread = id_map_intern(&script->thread_of, header->tid, known);
    if (script->thread == known)
        profile_add_thread(profile, (struct thread){.number = known,
                                                    .pid = (uint32_t)header->pid,
                                                    .tid = (uint32_t)header->tid});
    text_id *name = &profile->threads.items[script->thread].name;
    if (!dictionary_matches(&profile->strings, *name, header->command, header->command_size))
        *name = profile_bytes(profile, header->command, header->command_size);
    script->own_line =
        *header->rest ? frame_line(script, header->rest, strlen(header->rest)) : NO_ID;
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

static bool read_line(struct script *script, struct line *line, struct error *error) {
    struct sample_header header;
    if (line->text[0] != '\t' && line->text[0] != '#' && parse_sample_header(line->text, &header)) {
        finish_sample(script);
        if (script->events.entries.count >= MOST_EVENTS)
            return fail_at_line(error, line, "there are over %d kinds of event", MOST_EVENTS);
        start_sample(script, &header);
        return strays_note_data(&script->strays, line, error);
    }
    uint32_t frame = script->table && line->size ? next_frame_line(script, line) : NO_ID;
    if (frame != NO_ID)
        VECTOR_PUSH(script->stack, frame);
    else if (line->text[0] == '#')
        read_comment(script->profile, line->text);
    else if (!(script->stack.count && line->text[0] == ' ')) // that would be a source line
        strays_add(&script->strays, line);
    const char *excess = script->table ? foreign_excess(script->table, script->stack.count) : NULL;
    if (excess)
        return fail_at_line(error, line, "%s", excess);
    return frame == NO_ID || strays_note_data(&script->strays, line, error);
}

// Time is the metric that people want first, whichever event came first.
static void put_clock_first(struct profile *profile) {
    for (uint32_t i = 1; i < profile->metrics.count; i++) {
        struct metric *metrics = profile->metrics.items, first = metrics[0];
        if (first.scale != 1 || metrics[i].scale == 1)
            continue;
        metrics[0] = metrics[i];
        metrics[i] = first;
        for (size_t column = 0; column < 2; column++) {
            profile->tables.items[0]->columns.items[column].metric = i;
            profile->tables.items[i]->columns.items[column].metric = 0;
        }
    }
}

static struct profile *read_script(struct input *input, struct error *error) {
    struct script script = {.profile = foreign_profile("perf-script")};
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
    put_clock_first(script.profile);
    strays_warn(&script.strays, script.profile);
    dictionary_free(&script.lines);
    dictionary_free(&script.events);
    VECTOR_FREE(script.known);
    VECTOR_FREE(script.stack);
    VECTOR_FREE(script.last_path);
    id_map_free(&script.thread_of);
    return foreign_result(script.profile, valid);
}

const struct reader reader_perf_script = {
    .name = "perf-script", .recognise = recognise, .read = read_script};
