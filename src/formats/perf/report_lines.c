#include "formats/perf/report_lines.h"

#include "base/words.h"

static enum report_column column_named(const char *name) {
    static const struct {
        const char *name;
        enum report_column column;
    } known[] = {{"Overhead", REPORT_SELF},         {"Self", REPORT_SELF},
                 {"Children", REPORT_CHILDREN},     {"Samples", REPORT_SAMPLES},
                 {"Period", REPORT_PERIOD},         {"Latency", REPORT_OTHER_SHARE},
                 {"sys", REPORT_OTHER_SHARE},       {"usr", REPORT_OTHER_SHARE},
                 {"guest sys", REPORT_OTHER_SHARE}, {"guest usr", REPORT_OTHER_SHARE},
                 {"Symbol", REPORT_SYMBOL},         {"Shared Object", REPORT_OBJECT},
                 {"Command", REPORT_TASK},          {"Pid:Command", REPORT_TASK},
                 {"Tgid:Command", REPORT_TASK},     {"CPU", REPORT_TASK},
                 {"Socket", REPORT_TASK},           {"Time", REPORT_TASK}};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (!strcmp(name, known[i].name))
            return known[i].column;
    return REPORT_OTHER_KEY;
}

// Without a separator, two blanks part the columns.
static char *take_field(char **text, char separator) {
    char *start = *text + strspn(*text, " ");
    char *end = separator ? strchr(start, separator) : strstr(start, "  ");
    *text = end ? end + 1 : start + strlen(start);
    if (end)
        *end = '\0';
    return trim(start);
}

bool parse_report_heading(const char *text, struct report_heading *heading) {
    if (!take_text(&text, "#"))
        return false;
    const char *separator = strpbrk(text, ",;|\t@!~^");
    *heading = (struct report_heading){.separator = separator ? *separator : '\0'};
    // The last columns can be these remarks on a symbol, which are no keys.
    const char *remarks = strstr(text, "IPC   [IPC Coverage]");
    AUTO_FREE char *copy = copy_bytes(text, remarks ? (size_t)(remarks - text) : strlen(text));
    char *rest = trim(copy);
    bool has_key = false;
    while (*rest && heading->count < MOST_REPORT_COLUMNS) {
        enum report_column column = column_named(take_field(&rest, heading->separator));
        heading->columns[heading->count++] = column;
        heading->has[column] = true;
        has_key |= column >= REPORT_SYMBOL;
    }
    return has_key && (heading->has[REPORT_SELF] || heading->has[REPORT_PERIOD]);
}

char *after_symbol_mark(const char *text) {
    for (const char *open = text; (open = strchr(open, '[')); open++)
        if (open[1] && strchr(".kguH", open[1]) && open[2] == ']' && open[3] == ' ')
            return (char *)open + 4;
    return NULL;
}

static bool take_figure(char **text, bool is_share, double *value) {
    char *start = *text + strspn(*text, " "), *end = start + strspn(start, "0123456789");
    if (end == start)
        return false;
    if (is_share && (*end == '.' || *end == ',')) {
        *end = '.';
        end += 1 + strspn(end + 1, "0123456789");
    }
    const char *after = start;
    if (!take_number(&after, value) || after != end || (*end == '%') != is_share)
        return false;
    *text = end + is_share;
    return true;
}

// The gap after them tells a row from a line of `-g folded`.
static bool take_figures(char **text, enum report_column column, char separator, size_t events,
                         double *values) {
    for (size_t i = 0; i < events; i++)
        if (!take_figure(text, column != REPORT_SAMPLES && column != REPORT_PERIOD, &values[i]))
            return false;
    size_t gap = strspn(*text, " ");
    *text += gap;
    if (!**text)
        return true;
    return separator ? *(*text)++ == separator : gap > 1;
}

// With -v, an address comes before the mark.
static const char *take_symbol(char **text, char separator) {
    char *symbol = after_symbol_mark(*text);
    if (!symbol)
        return NULL;
    *text = symbol;
    symbol = take_field(text, separator);
    if (ends_with(symbol, " (inlined)"))
        *strrchr(symbol, ' ') = '\0';
    return symbol;
}

bool parse_report_row(char *text, const struct report_heading *heading, size_t events,
                      struct report_row *row) {
    row->symbol = row->object = NULL;
    buffer_truncate(&row->keys, 0);
    for (size_t i = 0; i < heading->count; i++) {
        enum report_column column = heading->columns[i];
        if (column < REPORT_SYMBOL) {
            if (!take_figures(&text, column, heading->separator, events, row->figures[column]))
                return false;
            continue;
        }
        const char *key = column == REPORT_SYMBOL ? take_symbol(&text, heading->separator)
                                                  : take_field(&text, heading->separator);
        if (!key || (!*key && column != REPORT_OTHER_KEY))
            return false;
        row->symbol = column == REPORT_SYMBOL ? key : row->symbol;
        row->object = column == REPORT_OBJECT ? key : row->object;
        buffer_printf(&row->keys, "%s%s", row->keys.size && *key ? " " : "", key);
    }
    return row->keys.size;
}
