// Folded stacks: "root;...;leaf weight", or from difffolded.pl "root;...;leaf before after".
#include "formats/folded/stacks.h"

#define NO_STACK "[no stack]"

struct stack_line {
    const char *stack;
    size_t size;
    double weights[2]; // the last word first
};

struct folded {
    struct profile *profile;
    struct table *table;
    struct id_map thread_of_rank;
    uint32_t thread; // of the last line
};

static bool is_comment(const char *text) {
    return !*skip_blanks(text) || text[0] == '#' || (text[0] == '/' && text[1] == '/');
}

// "Cores per node: 4" ends in a number too.
static bool is_prose(const char *text, size_t size) {
    size_t blanks = 0;
    if (memchr(text, ';', size) || memchr(text, '(', size) || memchr(text, '<', size))
        return false;
    if (memchr(text, '=', size) && !strstr(text, "operator"))
        return true;
    for (size_t i = 0; i < size; i++) {
        blanks += text[i] == ' ';
        if (text[i] == ':' && (i + 1 == size || is_blank(text[i + 1])))
            return true;
    }
    return blanks >= 3;
}

// Takes the last word of the text before `*end`, if it is a number, and the blanks before it.
static bool take_last_number(const char *text, size_t *end, double *value) {
    const char *stop = before_blanks(text, text + *end), *start = before_word(text, stop);
    const char *next = start;
    uint64_t whole;
    if (take_integer(&next, &whole) && next == stop)
        *value = (double)whole;
    else if (next = start, !take_number(&next, value) || next != stop)
        return false;
    *end = (size_t)(before_blanks(text, start) - text);
    return true;
}

static bool split_line(const struct line *line, size_t weights, struct stack_line *split) {
    *split = (struct stack_line){.stack = line->text, .size = line->size};
    for (size_t i = 0; i < weights; i++)
        if (!take_last_number(line->text, &split->size, &split->weights[i]))
            return false;
    if (split->size)
        return !is_prose(line->text, split->size);
    // py-spy joins no frames to their count with the usual one blank.
    split->stack = NO_STACK;
    split->size = strlen(NO_STACK);
    return line->text[0] == ' ' && is_digit(line->text[1]);
}

// A name may end in a number too. But difffolded.pl gives every stack two weights, and one line.
static size_t count_weights(const struct preview *preview, struct profile *profile) {
    AUTO(dictionary_free) struct dictionary seen = {0};
    size_t pairs = 0;
    bool has_single = false;
    for (size_t i = 0; i < preview->lines.count && !has_single; i++) {
        const struct line *line = &preview->lines.items[i];
        struct stack_line split;
        if (is_comment(line->text))
            continue;
        if (split_line(line, 2, &split)) {
            dictionary_intern(&seen, split.stack, split.size);
            pairs++;
        } else {
            has_single = !(line->unfinished && pairs > 1) && split_line(line, 1, &split);
        }
    }
    bool is_differential = pairs == seen.entries.count;
    if (has_single || !pairs)
        return 1;
    profile_warn(profile, "Every line ends in two numbers%s",
                 is_differential ? ", as those of difffolded.pl do. The second is read as the "
                                   "metric 'weight', and the first as 'before'."
                                 : ". The first is read as part of the name, since stacks would "
                                   "otherwise repeat, as those of difffolded.pl do not.");
    return is_differential ? 2 : 1;
}

static bool recognise(const struct preview *preview) {
    size_t lines = 0, stacks = 0, nested = 0;
    for (size_t i = 0; i < preview->lines.count; i++) {
        const struct line *line = &preview->lines.items[i];
        struct stack_line split;
        if (strlen(line->text) != line->size)
            return false;
        if (is_comment(line->text))
            continue;
        bool is_stack = split_line(line, 1, &split) || split_line(line, 2, &split);
        lines++;
        stacks += is_stack;
        nested += is_stack && strchr(line->text, ';');
    }
    return nested ? 5 * stacks >= lines || nested >= 20
                  : stacks && stacks == lines && preview->is_last;
}

// Each line stands alone, so the lines of several ranks can be told apart.
static uint32_t series_of_rank(struct folded *folded, int rank) {
    struct profile *profile = folded->profile;
    uint32_t number = rank < 0 ? 0 : (uint32_t)rank, known = (uint32_t)profile->threads.count;
    if (known && profile->ranks.items[folded->thread].number == number)
        return folded->thread;
    uint32_t thread = folded->thread = id_map_intern(&folded->thread_of_rank, number, known);
    if (thread == known) {
        profile_add_thread(profile, (struct thread){.rank = profile_add_rank(profile, number)});
        table_series(folded->table, SERIES_THREAD, thread);
    }
    return thread;
}

static bool read_folded(struct input *input, struct profile *profile, struct error *error) {
    profile->ranks.count = 0; // the lines say which there are
    struct folded folded = {.profile = profile, .table = profile_add_table(profile, SHAPE_TREE)};
    table_column(folded.table, profile_metric(profile, "weight", MEANING_EFFORT, UNIT_COUNT, 1, 0),
                 COLUMN_SELF);
    size_t weights = count_weights(input_last_preview(input), profile);
    if (weights == 2)
        table_column(folded.table,
                     profile_metric(profile, "before", MEANING_EFFORT, UNIT_COUNT, 1, 0),
                     COLUMN_SELF);
    struct folded_stacks stacks = {.profile = profile, .table = folded.table};
    struct strays strays = {0};
    struct line line;
    while (!stacks.excess && input_line(input, &line)) {
        struct stack_line split;
        if (is_comment(line.text))
            continue;
        bool is_stack = split_line(&line, weights, &split);
        if (line.unfinished && (input_was_cut(input) || (!is_stack && strchr(line.text, ';')))) {
            foreign_cut_short(profile, "line", line.number);
        } else if (is_stack) {
            double *cell = folded_stack_cell(&stacks, series_of_rank(&folded, line.rank),
                                             split.stack, split.size);
            for (size_t i = 0; i < weights; i++)
                cell[i] += split.weights[i];
            line.rank = -1;
            strays_note_data(&strays, &line, error);
        } else {
            strays_add(&strays, &line);
        }
    }
    if (!profile->ranks.count)
        profile_add_rank(profile, 0);
    strays_warn(&strays, profile);
    folded_stacks_free(&stacks);
    id_map_free(&folded.thread_of_rank);
    return !stacks.excess || fail_at_line(error, &line, "%s", stacks.excess);
}

const struct reader reader_folded = {.name = "folded", .recognise = recognise, .read = read_folded};
