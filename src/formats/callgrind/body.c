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

static inline bool take_count(const char **text, uint64_t *value) {
    const char *start = skip_blanks(*text);
    return start[0] == '0' && start[1] == 'x' ? take_hex(text, value) : take_integer(text, value);
}

// Xdebug 2 gives memory that was freed as a negative cost, which an unsigned counter wraps around.
static inline bool take_cost(const char **text, double *cost) {
    uint64_t size;
    bool negative = *(*text = skip_blanks(*text)) == '-';
    *text += negative;
    if (!take_count(text, &size))
        return false;
    *cost = (double)(int64_t)(negative ? -size : size);
    return true;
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
        state->place_node = callgrind_place(&state->graph, place.function, place.file, place.line);
    state->place = place;
    return state->place_node;
}

static uint32_t function_named(struct callgrind *state, text_id name, uint32_t module) {
    if (state->writer == BY_GO_PPROF)
        module = NO_ID;
    name = name ?: profile_text(state->profile, "[unknown]");
    while (state->named.count <= name)
        VECTOR_PUSH(state->named, (struct named_function){.function = NO_ID});
    struct named_function *first = &state->named.items[name];
    if (first->function == NO_ID)
        *first = (struct named_function){
            module, foreign_function(state->profile, text_of(state->profile, name), module)};
    return first->module == module
               ? first->function
               : foreign_known_function(state->profile, &state->functions, name, module);
}

static uint32_t node_of_call(struct callgrind *state) {
    uint32_t module = state->has_callee_module ? state->callee_module : state->module;
    state->has_callee_module = false;
    uint32_t callee = function_named(state, state->callee_name, module);
    return callgrind_call(&state->graph, state->function, node_of_place(state), callee);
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
    double *cell = callgrind_cell(&state->graph, callgrind_series(state), node);
    cell[state->calls_column] += is_call ? state->calls : 0;
    state->has_costs = true;
    for (size_t i = 0; *skip_blanks(text); i++) {
        double cost = 0;
        if (i == state->events.count)
            return "there are more costs than events";
        if (!take_cost(&text, &cost) && !take_text(&text, "."))
            return "a cost is not a whole number";
        struct event *event = &state->events.items[i];
        cell[is_call ? event->total : event->self] += cost;
        event->counted += is_call ? 0 : cost;
    }
    return foreign_excess(state->table, 0);
}

// Callgrind writes "???" for a file or an object that it does not know.
static text_id known_path(struct callgrind *state, text_id path) {
    return strcmp(text_of(state->profile, path), "???") != 0 ? path : NO_TEXT;
}

static uint32_t module_named(struct callgrind *state, text_id path) {
    return known_path(state, path) ? profile_module(state->profile, (struct module){.path = path})
                                   : NO_ID;
}

static void set_function(struct callgrind *state, text_id name) {
    state->function = function_named(state, name, state->module);
    if (state->writer == BY_GO_PPROF && name)
        state->profile->functions.items[state->function].module = state->module;
    state->file = state->function_file ?: state->file;
}

// Go's pprof numbers a function's places, as "solve [2/3]", but only where it is called.
static text_id without_place_number(struct profile *profile, text_id name) {
    const char *text = text_of(profile, name), *mark = strrchr(text, '['), *next = mark;
    uint64_t number;
    if (!mark || !take_text(&next, "[") || !take_integer(&next, &number) ||
        !take_text(&next, "/") || !take_integer(&next, &number) || strcmp(next, "]") != 0)
        return name;
    AUTO_FREE char *plain = copy_bytes(text, (size_t)(mark - text));
    name = profile_text(profile, trim(plain));
    return name;
}

static void set_callee(struct callgrind *state, text_id name) {
    state->callee_name =
        state->writer == BY_GO_PPROF ? without_place_number(state->profile, name) : name;
}

static void set_file(struct callgrind *state, text_id name) {
    state->file = known_path(state, name);
}

static void set_function_file(struct callgrind *state, text_id name) {
    state->function_file = state->file = known_path(state, name);
}

static void set_module(struct callgrind *state, text_id name) {
    state->module = module_named(state, name);
}

static void set_callee_module(struct callgrind *state, text_id name) {
    if (name != state->callee_path || !name)
        state->callee_module = module_named(state, name);
    state->callee_path = name;
    state->has_callee_module = true;
}

static const struct {
    char key[8];
    enum name_space space;
    void (*apply)(struct callgrind *, text_id); // NULL if the line only defines an id
} name_keys[] = {{"cfn", FUNCTION_NAMES, set_callee},
                 {"fi", FILE_NAMES, set_file},
                 {"fe", FILE_NAMES, set_file},
                 {"cfi", FILE_NAMES, NULL},
                 {"fn", FUNCTION_NAMES, set_function},
                 {"cob", OBJECT_NAMES, set_callee_module},
                 {"fl", FILE_NAMES, set_function_file},
                 {"ob", OBJECT_NAMES, set_module},
                 {"cfl", FILE_NAMES, NULL},
                 {"jfi", FILE_NAMES, NULL},
                 {"jfn", FUNCTION_NAMES, NULL},
                 {"frfn", FUNCTION_NAMES, NULL}};

const char *callgrind_setting(struct callgrind *state, const char *word, const char *value,
                              bool *known) {
    char key[sizeof name_keys->key] = ""; // padded, to be compared in one step
    for (size_t i = 0; i + 1 < sizeof key && word[i]; i++)
        key[i] = word[i];
    *known = true;
    if (!memcmp(key, "calls", sizeof "calls")) {
        uint64_t calls = 0;
        state->in_call = take_count(&value, &calls);
        state->calls = (double)calls;
        return state->in_call ? NULL : "the number of calls is missing";
    }
    for (size_t i = 0; i < COUNT_OF(name_keys); i++) {
        if (memcmp(key, name_keys[i].key, sizeof key) != 0)
            continue;
        text_id name = callgrind_name(&state->names, name_keys[i].space, value);
        if (name_keys[i].apply)
            name_keys[i].apply(state, name);
        return NULL;
    }
    state->in_jump = !strcmp(key, "jump") || !strcmp(key, "jcnd");
    *known = state->in_jump || !strcmp(key, "rec");
    return NULL;
}
