#include "formats/gprof/rows.h"

#include "base/words.h"

#include <math.h>

bool gprof_take_figure(const char **text, double *value) {
    const char *next = *text;
    uint64_t whole, fraction;
    if (!take_integer(&next, &whole) || (*next != '.' && *next != ',') || !is_digit(next[1]))
        return false;
    const char *digits = ++next;
    if (!take_integer(&next, &fraction))
        return false;
    *value = (double)whole + (double)fraction / pow(10, (double)(next - digits));
    *text = next;
    return true;
}

// Takes " [3]" off the end of a name, or " (3)" for a function without an entry.
static bool cut_index(char *name, struct gprof_row *row) {
    char *blank = strrchr(name, ' ');
    if (!blank || (blank[1] != '[' && blank[1] != '('))
        return false;
    const char *text = blank + 2;
    uint64_t index;
    if (!take_integer(&text, &index) || index > UINT32_MAX ||
        strcmp(text, blank[1] == '[' ? "]" : ")") != 0)
        return false;
    row->index = (uint32_t)index;
    row->has_entry = blank[1] == '[';
    *blank = '\0';
    return true;
}

static void cut_cycle(char *name, struct gprof_row *row) {
    char *mark = ends_with(name, ">") ? strstr(name, " <cycle ") : NULL;
    row->in_cycle = mark;
    if (mark)
        *mark = '\0';
}

// "%time cumulative self [calls self/call total/call] name"
bool gprof_flat_row(char *line, struct gprof_row *row) {
    *row = (struct gprof_row){.children = NAN, .calls = NAN};
    const char *text = line;
    double cumulative, self_per_call, total_per_call;
    uint64_t calls;
    if (!gprof_take_figure(&text, &row->percent) || !gprof_take_figure(&text, &cumulative) ||
        !gprof_take_figure(&text, &row->self) || !is_blank(*text))
        return false;
    if (take_integer(&text, &calls)) {
        row->calls = (double)calls;
        if (!gprof_take_figure(&text, &self_per_call) || !gprof_take_figure(&text, &total_per_call))
            return false;
    }
    char *name = trim((char *)text);
    cut_index(name, row); // which --traditional adds
    cut_cycle(name, row);
    row->name = name;
    return *name;
}

// "[1] %time self children [calls[+recursive]] name [1]" for the primary line, and around it
// "self children calls/all name [2]", or within a cycle "calls name [2]".
bool gprof_graph_row(char *line, struct gprof_row *row) {
    *row = (struct gprof_row){.percent = NAN, .self = NAN, .children = NAN, .calls = NAN};
    const char *text = line;
    uint64_t count;
    row->is_primary = take_text(&text, "[") && take_integer(&text, &count);
    if (row->is_primary) {
        take_text(&text, "]"); // an index of five digits loses it
        if (!gprof_take_figure(&text, &row->percent))
            return false;
    }
    if (gprof_take_figure(&text, &row->self) ? !gprof_take_figure(&text, &row->children)
                                             : row->is_primary)
        return false;
    if (take_integer(&text, &count)) {
        row->calls = (double)count;
        if ((*text == '+' || *text == '/') && (text++, !take_integer(&text, &count)))
            return false;
    } else if (!row->is_primary) {
        return false;
    }
    if (!is_blank(*text))
        return false;
    char *name = trim((char *)text);
    if (!cut_index(name, row))
        return false;
    cut_cycle(name, row);
    row->name = name;
    return true;
}
