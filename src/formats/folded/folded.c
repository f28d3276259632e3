// Folded stacks: "root;...;leaf weight".
#include "formats/folded/stacks.h"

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

// Returns the size of the stack, or 0 if the line is none.
static size_t split_weight(const struct line *line, double *weight) {
    size_t end = line->size;
    while (end && is_blank(line->text[end - 1]))
        end--;
    while (end && !is_blank(line->text[end - 1]))
        end--;
    const char *word = line->text + end;
    uint64_t whole;
    if (take_integer(&word, &whole) && !*word)
        *weight = (double)whole;
    else if (!is_number(line->text + end, weight))
        return 0;
    while (end && is_blank(line->text[end - 1]))
        end--;
    return is_prose(line->text, end) ? 0 : end;
}

static bool recognise(const struct preview *preview) {
    size_t lines = 0, stacks = 0, nested = 0;
    for (size_t i = 0; i < preview->lines.count; i++) {
        const struct line *line = &preview->lines.items[i];
        double weight;
        if (strlen(line->text) != line->size)
            return false;
        if (is_comment(line->text))
            continue;
        bool is_stack = split_weight(line, &weight);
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

static struct profile *read_folded(struct input *input, struct error *error) {
    struct profile *profile = profile_new("folded");
    struct folded folded = {.profile = profile, .table = profile_add_table(profile, SHAPE_TREE)};
    table_column(folded.table, profile_metric(profile, "weight", "count", 1, 0), COLUMN_SELF);
    struct folded_stacks stacks = {.profile = profile, .table = folded.table};
    struct strays strays = {0};
    struct line line;
    while (!stacks.excess && input_line(input, &line)) {
        double weight;
        if (is_comment(line.text))
            continue;
        size_t size = split_weight(&line, &weight);
        if (line.unfinished && (input_was_cut(input) || (!size && strchr(line.text, ';')))) {
            foreign_cut_short(profile, "line", line.number);
        } else if (size) {
            *folded_stack_cell(&stacks, series_of_rank(&folded, line.rank), line.text, size) +=
                weight;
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
    return foreign_result(profile,
                          !stacks.excess || fail_at_line(error, &line, "%s", stacks.excess));
}

const struct reader reader_folded = {.name = "folded", .recognise = recognise, .read = read_folded};
