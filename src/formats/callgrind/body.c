// The lines of a callgrind file that name places and give their costs.
#include "formats/callgrind/state.h"

uint32_t callgrind_series(struct callgrind *state) {
    if (state->series != NO_ID)
        return state->series;
    uint32_t known = (uint32_t)state->profile->threads.count;
    uint32_t thread = id_map_intern(&state->thread_of, state->thread_number, known);
    if (thread == known)
        profile_add_thread(state->profile, (struct thread){.number = state->thread_number});
    return state->series = table_series(state->table, SERIES_THREAD, thread);
}

static bool take_count(const char **text, uint64_t *value) {
    const char *start = skip_blanks(*text);
    return start[0] == '0' && start[1] == 'x' ? take_hex(text, value) : take_integer(text, value);
}

static bool take_position(const char **text, uint64_t *position) {
    char sign = *(*text = skip_blanks(*text));
    uint64_t value;
    *text += sign == '*' || sign == '+' || sign == '-';
    if (sign == '*')
        return true;
    if (!take_count(text, &value))
        return false;
    *position = sign == '+' ? *position + value : sign == '-' ? *position - value : value;
    return true;
}

static uint32_t node_of_place(struct callgrind *state) {
    struct frame place = {.function = state->function, .file = state->file};
    if (state->line_position < state->position_count)
        place.line = (uint32_t)state->positions[state->line_position];
    if (state->place_node == NO_ID || memcmp(&place, &state->place, sizeof place) != 0)
        state->place_node =
            table_child(state->table, ROOT_NODE, profile_frame(state->profile, place));
    state->place = place;
    return state->place_node;
}

static uint32_t node_of_call(struct callgrind *state) {
    uint32_t module = state->has_callee_module ? state->callee_module : state->module;
    state->has_callee_module = false;
    struct frame callee = {.function = foreign_known_function(state->profile, &state->functions,
                                                              state->callee_name, module)};
    return table_child(state->table, node_of_place(state), profile_frame(state->profile, callee));
}

const char *callgrind_costs(struct callgrind *state, const char *text) {
    for (size_t i = 0; i < state->position_count; i++)
        if (!take_position(&text, &state->positions[i]))
            return "a position is not a number";
    bool is_call = state->in_call, is_jump = state->in_jump;
    state->in_call = state->in_jump = false;
    if (is_jump && !*skip_blanks(text))
        return NULL;
    if (state->function == NO_ID || !state->events.count)
        return "a cost comes before `events:` and `fn=`";
    uint32_t node = is_call ? node_of_call(state) : node_of_place(state);
    double *cell = table_cell(state->table, callgrind_series(state), node);
    cell[state->calls_column] += is_call ? state->calls : 0;
    state->has_costs = true;
    for (size_t i = 0; *skip_blanks(text); i++) {
        uint64_t cost = 0;
        if (i == state->events.count)
            return "there are more costs than events";
        if (!take_count(&text, &cost) && !take_text(&text, "."))
            return "a cost is not a whole number";
        struct event *event = &state->events.items[i];
        cell[is_call ? event->total : event->self] += (double)cost;
        event->counted += is_call ? 0 : (double)cost;
    }
    return foreign_excess(state->table, 0);
}

// "(7) name" defines an id, "(7)" uses it, and anything else is a name. NO_ID for an unknown id.
static text_id resolve(struct callgrind *state, enum name_space space, const char *value) {
    const char *next = value = skip_blanks(value);
    uint64_t id;
    if (*next++ != '(' || !is_digit(*next) || !take_integer(&next, &id) || *next != ')')
        return profile_text(state->profile, value);
    next = skip_blanks(next + 1);
    return *next ? id_map_intern(&state->names[space], id, profile_text(state->profile, next))
                 : id_map_find(&state->names[space], id);
}

static uint32_t module_named(struct callgrind *state, text_id path) {
    return path ? profile_module(state->profile, (struct module){.path = path}) : NO_ID;
}

static void apply_name(struct callgrind *state, const char *key, text_id name) {
    bool unknown = !strcmp(text_of(state->profile, name), "???");
    if (!strcmp(key, "fn")) {
        state->function =
            foreign_known_function(state->profile, &state->functions, name, state->module);
        state->file = state->function_file ?: state->file;
    } else if (!strcmp(key, "cfn")) {
        state->callee_name = name;
    } else if (!strcmp(key, "ob")) {
        state->module = module_named(state, unknown ? NO_TEXT : name);
    } else if (!strcmp(key, "cob")) {
        state->callee_module = module_named(state, unknown ? NO_TEXT : name);
        state->has_callee_module = true;
    } else if (key[0] == 'f') {
        state->file = unknown ? NO_TEXT : name;
        state->function_file = key[1] == 'l' ? state->file : state->function_file;
    }
}

const char *callgrind_setting(struct callgrind *state, const char *key, const char *value,
                              bool *known) {
    static const struct {
        const char *key;
        enum name_space space;
    } keys[] = {{"fn", FUNCTION_NAMES}, {"cfn", FUNCTION_NAMES}, {"fi", FILE_NAMES},
                {"fe", FILE_NAMES},     {"cfi", FILE_NAMES},     {"fl", FILE_NAMES},
                {"cob", OBJECT_NAMES},  {"ob", OBJECT_NAMES},    {"cfl", FILE_NAMES},
                {"jfi", FILE_NAMES},    {"jfn", FUNCTION_NAMES}, {"frfn", FUNCTION_NAMES}};
    *known = true;
    if (!strcmp(key, "calls")) {
        uint64_t calls = 0;
        state->in_call = take_count(&value, &calls);
        state->calls = (double)calls;
        return state->in_call ? NULL : "the number of calls is missing";
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (strcmp(key, keys[i].key) != 0)
            continue;
        text_id name = resolve(state, keys[i].space, value);
        if (name == NO_ID)
            return "a name's id is used before it is defined";
        if (strlen(key) < 4)
            apply_name(state, key, name);
        return NULL;
    }
    state->in_jump = !strcmp(key, "jump") || !strcmp(key, "jcnd");
    *known = state->in_jump || !strcmp(key, "rec");
    return NULL;
}
