// A callgrind or cachegrind file: its parts, and the header of each.
#include "base/text.h"
#include "formats/callgrind/state.h"

static bool recognise(const struct preview *preview) {
    bool has_events = false;
    for (size_t i = 0; i < preview->lines.count; i++) {
        const char *text = preview->lines.items[i].text;
        if (!strcmp(text, "# callgrind format") || text_starts_with(text, "creator: callgrind") ||
            (has_events && text_starts_with(text, "fn=")))
            return true;
        has_events |= text_starts_with(text, "events:");
    }
    return false;
}

static void end_part(struct callgrind *state, bool whole) {
    bool declared = whole && (state->has_summary || state->has_totals);
    for (size_t i = 0; (declared || state->has_costs) && i < state->events.count; i++) {
        struct event *event = &state->events.items[i];
        callgrind_cell(&state->graph, callgrind_series(state), ROOT_NODE)[event->total] +=
            declared && event->declared > 0 ? event->declared : event->counted;
        event->declared = event->counted = 0;
    }
    state->has_summary = state->has_totals = state->has_costs = false;
}

static const char *read_events(struct callgrind *state, char *names) {
    state->events.count = 0;
    for (char *name; (name = strsep(&names, " \t"));) {
        if (!*name)
            continue;
        if (state->profile->metrics.count > MOST_EVENTS || state->events.count > MOST_EVENTS)
            return "there are over 200 events";
        uint32_t metric = profile_metric(state->profile, name, "count", 1, 0);
        struct event event = {.self = table_column(state->table, metric, COLUMN_SELF)};
        event.total = table_column(state->table, metric, COLUMN_TOTAL);
        VECTOR_PUSH(state->events, event);
    }
    state->calls_column = table_column(
        state->table, profile_metric(state->profile, METRIC_CALLS, "count", 1, 0), COLUMN_CALLS);
    return NULL;
}

static const char *read_positions(struct callgrind *state, char *names) {
    state->position_count = 0;
    state->line_position = MOST_POSITIONS;
    for (char *name; (name = strsep(&names, " \t"));) {
        if (*name && state->position_count == MOST_POSITIONS)
            return "there are too many kinds of position";
        if (!strcmp(name, "line"))
            state->line_position = state->position_count;
        state->position_count += *name != '\0';
    }
    return NULL;
}

// The summary may exceed the totals, and is what callgrind_annotate shows.
static void read_declared(struct callgrind *state, const char *values, bool is_summary) {
    uint64_t value;
    for (size_t i = 0; i < state->events.count && take_integer(&values, &value); i++)
        if (is_summary || !state->has_summary)
            state->events.items[i].declared = (double)value;
    *(is_summary ? &state->has_summary : &state->has_totals) = true;
}

static const char *read_header(struct callgrind *state, const char *key, char *value, bool *known) {
    static const char *const others[] = {"version", "pid", "desc", "event", "part"};
    uint64_t number;
    const char *digits = value;
    bool starts_part = !strcmp(key, "part") || !strcmp(key, "thread") || !strcmp(key, "events");
    if (starts_part && (state->has_costs || state->has_totals))
        end_part(state, true);
    *known = true;
    if (!strcmp(key, "events"))
        return read_events(state, value);
    if (!strcmp(key, "positions"))
        return read_positions(state, value);
    if (!strcmp(key, "summary") || !strcmp(key, "totals")) {
        read_declared(state, value, key[0] == 's');
    } else if (!strcmp(key, "thread") && take_integer(&digits, &number)) {
        state->thread_number = (uint32_t)(number ? number - 1 : 0);
        state->series = NO_ID;
    } else if (!strcmp(key, "cmd")) {
        profile_set_fact(state->profile, FACT_COMMAND, value);
    } else if (!strcmp(key, "creator")) {
        profile_set_fact(state->profile, FACT_VERSION, value);
        state->from_valgrind = text_starts_with(value, "callgrind-3.") && strlen(value) > 15;
    } else {
        *known = false;
        for (size_t i = 0; i < COUNT_OF(others); i++)
            *known |= !strcmp(key, others[i]);
    }
    return NULL;
}

// Not "- 3 -" or "-----", which a batch system may write.
static bool has_only_numbers(const char *text) {
    static const bool allowed[256] = {
        ['0' ... '9'] = true, ['a' ... 'f'] = true, ['x'] = true, ['+'] = true, ['-'] = true,
        ['*'] = true,         ['.'] = true,         [' '] = true, ['\t'] = true};
    if ((*text == '+' || *text == '-') && (!text[1] || is_blank(text[1])))
        return false;
    while (allowed[(uint8_t)*text] && memcmp(text, "--", 2) != 0)
        text++;
    return !*text;
}

static const char *read_line(struct callgrind *state, char *text, bool *known) {
    *known = true;
    if (is_digit(*text) || *text == '+' || *text == '-' || *text == '*') {
        // Outside a part, such a line is a batch system's.
        *known = state->events.count && !state->has_totals && has_only_numbers(text);
        return *known ? callgrind_costs(state, text) : NULL;
    }
    char *sign = text;
    while (*sign >= 'a' && *sign <= 'z')
        sign++;
    char kind = *sign;
    if (sign == text || (kind != '=' && kind != ':')) {
        *known = false;
        return NULL;
    }
    *sign = '\0';
    return kind == '=' ? callgrind_setting(state, text, trim(sign + 1), known)
                       : read_header(state, text, trim(sign + 1), known);
}

static bool read_lines(struct callgrind *state, struct input *input, struct error *error) {
    struct strays strays = {0};
    struct line line = {0};
    while (input_line(input, &line)) {
        bool known, needs_totals = state->from_valgrind && !state->has_totals;
        if (!line.size || line.text[0] == '#' ||
            (line.unfinished && needs_totals && !text_starts_with(line.text, "totals:")))
            continue;
        const char *problem = read_line(state, line.text, &known);
        if (problem)
            return fail_at_line(error, &line, "%s", problem);
        if (!known)
            strays_add(&strays, &line);
        else if (!strays_note_data(&strays, &line, error))
            return false;
        // Later positions are relative to the line that was lost.
        if (strays.within)
            return fail(error, "line %zu is not of the callgrind format", strays.first_within);
    }
    bool cut = state->from_valgrind && !state->has_totals;
    if (cut)
        foreign_cut_short(state->profile, "line", line.number);
    end_part(state, !cut);
    return state->events.count || fail(error, "the file ends before its `events:` line");
}

static struct profile *read_callgrind(struct input *input, struct error *error) {
    struct profile *profile = foreign_profile("callgrind");
    struct callgrind state = {.profile = profile,
                              .table = profile_add_table(profile, SHAPE_GRAPH),
                              .series = NO_ID,
                              .position_count = 1,
                              .module = NO_ID,
                              .function = NO_ID,
                              .place_node = NO_ID};
    state.graph = (struct callgrind_graph){.profile = profile, .table = state.table};
    bool valid = read_lines(&state, input, error);
    callgrind_graph_free(&state.graph);
    VECTOR_FREE(state.events);
    id_map_free(&state.thread_of);
    id_map_free(&state.functions);
    for (size_t i = 0; i < NAME_SPACES; i++)
        id_map_free(&state.names[i]);
    return foreign_result(profile, valid);
}

const struct reader reader_callgrind = {
    .name = "callgrind", .recognise = recognise, .read = read_callgrind};
