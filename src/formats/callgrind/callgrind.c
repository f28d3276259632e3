// A callgrind or cachegrind file: its parts, and the header of each.
#include "base/text.h"
#include "formats/callgrind/state.h"
#include "model/meanings.h"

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
        // pyprof2calltree's summary is only the total of the costliest function.
        bool is_sum = declared && event->declared > 0 && event->declared > event->counted &&
                      (state->writer != BY_XDEBUG || i == 0);
        callgrind_cell(&state->graph, callgrind_series(state), ROOT_NODE)[event->total] +=
            is_sum ? event->declared : event->counted;
        event->declared = event->counted = 0;
    }
    state->has_summary = state->has_totals = state->has_costs = false;
}

static const char *read_events(struct callgrind *state, char *names) {
    // It names no creator, and has addresses, lines and one event such as "cpu(ms)".
    if (!profile_fact(state->profile, FACT_VERSION) && state->position_count == 2 &&
        ends_with(names, ")"))
        state->writer = BY_GO_PPROF;
    state->events.count = 0;
    for (char *name; (name = strsep(&names, " \t"));) {
        if (!*name)
            continue;
        if (state->profile->metrics.count > MOST_EVENTS || state->events.count > MOST_EVENTS)
            return "there are over 200 events";
        uint32_t metric = event_metric(state->profile, name, UNIT_COUNT, 1);
        struct event event = {.self = table_column(state->table, metric, COLUMN_SELF)};
        event.total = table_column(state->table, metric, COLUMN_TOTAL);
        VECTOR_PUSH(state->events, event);
    }
    state->calls_column =
        table_column(state->table, standard_metric(state->profile, MEANING_CALLS, 1), COLUMN_CALLS);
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
        state->writer = text_starts_with(value, "callgrind-3.") && strlen(value) > 15 ? BY_VALGRIND
                        : text_starts_with(value, "xdebug ")                          ? BY_XDEBUG
                                                                                      : BY_OTHER;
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
    if (text_starts_with(text, "==== NEW PROFILING FILE ")) // xdebug.profiler_append
        return NULL;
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

static bool awaits_ending(const struct callgrind *state) {
    return state->writer == BY_VALGRIND ? !state->has_totals
           : state->writer == BY_XDEBUG ? !state->has_summary
                                        : false;
}

static bool read_lines(struct callgrind *state, struct input *input, struct error *error) {
    struct strays strays = {0};
    struct line line = {0};
    bool cut = false;
    while (input_line(input, &line)) {
        if (!line.size || line.text[0] == '#')
            continue;
        bool known, is_ending = text_starts_with(line.text, "totals:") ||
                                text_starts_with(line.text, "summary:");
        if (line.unfinished && awaits_ending(state) && !is_ending)
            break;
        const char *problem = read_line(state, line.text, &known);
        cut = line.unfinished && problem && state->has_costs;
        if (cut)
            break;
        if (line.unfinished && known && !is_ending)
            profile_warn(state->profile,
                         "Line %zu has no line ending, so the file may be cut short there.",
                         line.number);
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
    cut |= awaits_ending(state) || state->in_call;
    if (cut)
        foreign_cut_short(state->profile, "line", line.number);
    end_part(state, !cut);
    if (state->writer == BY_GO_PPROF)
        table_forget_column(state->table, state->calls_column);
    return state->events.count || fail(error, "the file ends before its `events:` line");
}

static bool read_callgrind(struct input *input, struct profile *profile, struct error *error) {
    struct callgrind state = {.profile = profile,
                              .table = profile_add_table(profile, SHAPE_GRAPH),
                              .names = {.profile = profile},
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
    VECTOR_FREE(state.named);
    callgrind_names_finish(&state.names);
    return valid;
}

const struct reader reader_callgrind = {.name = "callgrind",
                                        .recognise = recognise,
                                        .opening = "# callgrind format\n",
                                        .landmark.texts = {"# callgrind format", "events: "},
                                        .read = read_callgrind};
