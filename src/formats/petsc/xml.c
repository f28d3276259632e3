// PETSc's nested log. Its names are not escaped, so no XML library can read it.
#include "base/buffer.h"
#include "base/text.h"
#include "formats/petsc/log.h"

#include <math.h>

enum figure_tag {
    TIME,
    CALLS,
    MFLOPS,
    MBPS,
    REDUCTIONS,
    QUANTITIES
};

static const char *const figure_tags[] = {"time", "ncalls", "mflops", "mbps", "nreductsps"};

struct event {
    char *name;
    double values[QUANTITIES][SERIES_MAX_RANK + 1]; // by series kind
    uint32_t node;                                  // NO_ID until it is added
    double calls;
};

struct reading {
    struct petsc_log log;
    VECTOR(struct event) open;
    const char *group; // the element that holds the values being read
    char *host;
    double run_time;   // of the longest rank; times are percentages of it
    double mean_time;  // of the run, over ranks
    double global_max; // the latest, since its ratio follows
    bool in_tree, finished;
    struct buffer text;
    size_t first_line;
};

static bool is_start(const char *line) {
    return strstr(line, "<petscroot");
}

// Not the log's own tag, which is indented.
static const char *find_start(const char *line) {
    return strstr(line, "performance_xml2html") ? strstr(line, "<?xml") : NULL;
}

static void unescape(char *text) {
    static const char *const entities[] = {"<&lt;", ">&gt;", "&&amp;", "\"&quot;", "'&apos;"};
    char *to = text;
    while (*text) {
        size_t i = 0;
        while (i < COUNT_OF(entities) && !text_starts_with(text, entities[i] + 1))
            i++;
        *to++ = *(i < COUNT_OF(entities) ? entities[i] : text);
        text += i < COUNT_OF(entities) ? strlen(entities[i]) - 1 : 1;
    }
    *to = '\0';
}

static struct event *innermost(struct reading *reading) {
    return reading->open.count ? &reading->open.items[reading->open.count - 1] : NULL;
}

static bool is_remainder(const char *name) {
    return !strcmp(name, "self") || !strcmp(name, "other") || ends_with(name, "other-timed");
}

// Rates under PETSc's threshold are left out, and count as none.
static double amount(const struct event *event, enum figure_tag rate, double per_second) {
    double value = event->values[rate][SERIES_MEAN];
    // Where ranks differ widely, the mean rate times the mean time is not the mean amount.
    if (event->values[TIME][SERIES_MAX] > 1.5 * event->values[TIME][SERIES_MIN] && !isnan(value))
        return NAN;
    return isnan(value) ? 0 : value * per_second;
}

static void add_event(struct reading *reading, struct event *event) {
    const struct event *parent = event > reading->open.items ? event - 1 : NULL;
    struct petsc_log *log = &reading->log;
    double per_percent = reading->run_time / 100, per_call = event->values[CALLS][SERIES_MEAN];
    double seconds = event->values[TIME][SERIES_MEAN] * per_percent;
    event->node = petsc_log_node(log, parent ? parent->node : ROOT_NODE, KIND_TIMER, event->name);
    event->calls = fmin((parent ? parent->calls : 1) * (isnan(per_call) ? 1 : per_call), 1e30);
    for (enum series_kind kind = SERIES_MEAN; kind <= SERIES_MAX_RANK; kind++)
        petsc_log_put(log, event->node, FIGURE_TIME, kind,
                      event->values[TIME][kind] * (kind < SERIES_MIN_RANK ? per_percent : 1));
    // The factors have six digits, so with one rank the count is the nearest whole number.
    petsc_log_put(log, event->node, FIGURE_CALLS, SERIES_MEAN,
                  log->profile->ranks.count == 1 ? round(event->calls) : event->calls);
    petsc_log_put(log, event->node, FIGURE_FLOPS, SERIES_MEAN,
                  amount(event, MFLOPS, 1e6 * seconds));
    petsc_log_put(log, event->node, FIGURE_BYTES, SERIES_MEAN,
                  amount(event, MBPS, 0x1p20 * seconds) /
                      2); // the rate counts sending and receiving
    petsc_log_put(log, event->node, FIGURE_REDUCTIONS, SERIES_MEAN,
                  amount(event, REDUCTIONS, seconds));
}

static const char *complete_event(struct reading *reading, bool has_children) {
    struct event *event = innermost(reading);
    if (!event || event->node != NO_ID)
        return NULL;
    if (!event->name || isnan(event->values[TIME][SERIES_MEAN]) || isnan(reading->run_time))
        return "an event lacks its name or its time, or the tree its total time";
    if (has_children || !is_remainder(trim(event->name)))
        add_event(reading, event);
    return NULL;
}

static const char *open_event(struct reading *reading) {
    const char *problem = complete_event(reading, true);
    struct event event = {.node = NO_ID};
    for (size_t i = 0; i < QUANTITIES; i++)
        for (size_t kind = 0; kind <= SERIES_MAX_RANK; kind++)
            event.values[i][kind] = NAN;
    VECTOR_PUSH(reading->open, event);
    return problem ?: foreign_excess(reading->log.table, reading->open.count);
}

static const char *read_tree_value(struct reading *reading, const char *tag, char *text) {
    static const char *const kinds[] = {"value",    "avgvalue", "minvalue",
                                        "maxvalue", "minloc",   "maxloc"};
    struct event *event = innermost(reading);
    double value;
    if (!strcmp(tag, "totaltime")) {
        if (!is_number(text, &reading->run_time))
            return "the total time is not a number";
        reading->log.profile->ranks.items[0].wall = reading->run_time;
        bool alone = reading->log.profile->ranks.count == 1;
        petsc_log_put(&reading->log, ROOT_NODE, FIGURE_TIME, SERIES_MEAN,
                      alone ? reading->run_time : fmin(reading->mean_time, reading->run_time));
        petsc_log_put(&reading->log, ROOT_NODE, FIGURE_TIME, SERIES_MAX, reading->run_time);
    }
    if (event && !strcmp(tag, "name") && !event->name)
        event->name = text;
    for (size_t i = 0; event && i < QUANTITIES; i++)
        for (size_t kind = 0; !strcmp(reading->group, figure_tags[i]) && kind < COUNT_OF(kinds);
             kind++) {
            if (strcmp(tag, kinds[kind]) != 0)
                continue;
            if (is_number(text, &value))
                event->values[i][kind ? kind : SERIES_MEAN] = value;
            else if (i == TIME)
                return "a time is not a number";
        }
    return NULL;
}

static void read_global(struct reading *reading, const char *tag, double value) {
    static const struct {
        const char *group;
        enum figure figure;
        double scale;
    } globals[] = {{"time", FIGURE_TIME, 1},
                   {"mflop", FIGURE_FLOPS, 1e6},
                   {"messagetransfers", FIGURE_MESSAGES, 1},
                   {"messagevolume", FIGURE_BYTES, 0x1p20},
                   {"reductions", FIGURE_REDUCTIONS, 1}};
    struct petsc_log *log = &reading->log;
    bool is_max = !strcmp(tag, "max"), is_mean = !strcmp(tag, "average");
    reading->global_max = is_max ? value : reading->global_max;
    if (is_max && !strcmp(reading->group, "memory"))
        log->profile->ranks.items[0].peak_memory = value * 0x1p20;
    if (is_max && !strcmp(reading->group, "objects"))
        profile_set_counter(log->profile, "objects", "count", value);
    for (size_t i = 0; i < COUNT_OF(globals); i++) {
        if (strcmp(reading->group, globals[i].group) != 0)
            continue;
        bool alone = log->profile->ranks.count == 1;
        if (globals[i].figure == FIGURE_TIME) // which waits for the tree's total time
            reading->mean_time = is_mean ? value : reading->mean_time;
        else if (is_max || (is_mean && !alone))
            petsc_log_put(log, ROOT_NODE, globals[i].figure,
                          is_max && !alone ? SERIES_MAX : SERIES_MEAN, value * globals[i].scale);
        if (!strcmp(tag, "ratio"))
            petsc_log_put(log, ROOT_NODE, globals[i].figure, SERIES_MIN,
                          value == 0 ? 0 : reading->global_max / value * globals[i].scale);
        if (!strcmp(tag, "maxrank"))
            petsc_log_put(log, ROOT_NODE, globals[i].figure, SERIES_MAX_RANK, value);
    }
}

static const char *read_heading(struct reading *reading, const char *tag, char *text) {
    static const char *const facts[][2] = {{"executable", FACT_PROGRAM},
                                           {"architecture", FACT_ARCHITECTURE},
                                           {"user", FACT_USER},
                                           {"date", FACT_DATE},
                                           {"petscrelease", FACT_VERSION}};
    double value;
    struct error error;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (!strcmp(tag, facts[i][0]))
            profile_set_fact(reading->log.profile, facts[i][1], trim(text));
    if (!strcmp(tag, "hostname"))
        reading->host = trim(text);
    if (!strcmp(tag, "nprocesses"))
        return is_number(text, &value) && !reading->log.table->series.count &&
                       petsc_log_set_ranks(&reading->log, value, reading->host, &error)
                   ? NULL
                   : "the number of processes is not valid";
    if (is_number(text, &value))
        read_global(reading, tag, value);
    return NULL;
}

static const char *read_tag(struct reading *reading, const char *tag) {
    reading->in_tree |= !strcmp(tag, "timertree");
    reading->finished = !strcmp(tag, "/timertree");
    if (reading->in_tree && !strcmp(tag, "event"))
        return open_event(reading);
    if (!strcmp(tag, "/event") && reading->open.count) {
        const char *problem = complete_event(reading, false);
        reading->open.count--;
        return problem;
    }
    reading->group = tag;
    return NULL;
}

// Reads the tag at *next, and with it any text up to its own end tag. Sets *next to NULL at the
// end.
static const char *read_element(struct reading *reading, char **next) {
    char *tag = *next + 1, *content = strchr(tag, '>');
    *next = NULL;
    if (!content)
        return NULL;
    content++;
    tag[strcspn(tag, " \t\n>")] = '\0';
    char *end = strchr(content, '<');
    // Not strstr, whose form under ASan measures the whole rest of the log each time.
    while (end && !strcmp(tag, "name") && !text_starts_with(end, "</name>"))
        end = strchr(end + 1, '<');
    *next = end;
    if (!end || end[1] != '/' || strncmp(end + 2, tag, strlen(tag)) != 0 ||
        end[2 + strlen(tag)] != '>')
        return read_tag(reading, tag);
    *end = '\0';
    *next = strchr(end + 1, '<');
    unescape(content);
    return (reading->in_tree ? read_tree_value : read_heading)(reading, tag, content);
}

// Keeps the first log's text, and passes over the rest of the job's output.
static bool gather_log(struct reading *reading, struct input *input, struct error *error) {
    struct line line;
    bool found = false, ended = false;
    while (!found && input_line(input, &line))
        found = is_start(line.text);
    if (!found)
        return fail(error, "the log is missing");
    reading->first_line = line.number;
    input_hold_lines(input, true);
    for (int rank = line.rank; found; found = input_line(input, &line)) {
        if (line.number > reading->first_line && is_start(line.text)) {
            profile_warn(reading->log.profile,
                         "Another log starts at line %zu; only the first is read.", line.number);
            break;
        }
        if (ended)
            continue;
        if (reading->text.size > LARGEST_WHOLE_INPUT)
            return fail_at_line(error, &line, "the log holds over 4 GiB");
        // Another rank's line stays as an empty one, which keeps the numbers of the rest.
        buffer_add_text(&reading->text, line.rank == rank ? line.text : "");
        buffer_add_char(&reading->text, '\n');
        ended = line.rank == rank && strstr(line.text, "</petscroot>");
        input_hold_lines(input, !ended);
    }
    return true;
}

static size_t line_at(const struct reading *reading, size_t offset) {
    size_t line = reading->first_line;
    for (size_t i = 0; i < offset; i++)
        line += reading->text.data[i] == '\n';
    return line;
}

static bool read_log(struct reading *reading, struct error *error) {
    char *text = copy_text(reading->text.data), *next = strchr(text, '<'); // reading changes it
    size_t place = 0;
    const char *problem = NULL;
    while (next && !problem && !reading->finished) {
        place = (size_t)(next - text);
        problem = read_element(reading, &next);
    }
    free(text);
    if (!problem && isnan(reading->run_time))
        problem = "the file ends before its tree of timers";
    if (problem)
        return fail(error, "line %zu: %s", line_at(reading, place), problem);
    if (!reading->finished)
        foreign_cut_short(reading->log.profile, "line", line_at(reading, reading->text.size - 1));
    return true;
}

static bool read_xml(struct input *input, struct profile *profile, struct error *error) {
    struct reading reading = {.log = petsc_log_new(profile, SHAPE_TREE),
                              .group = "",
                              .run_time = NAN,
                              .mean_time = NAN,
                              .global_max = NAN};
    bool valid = gather_log(&reading, input, error) && read_log(&reading, error);
    VECTOR_FREE(reading.open);
    buffer_free(&reading.text);
    return valid;
}

const struct reader reader_petsc_xml = {.name = "petsc-xml",
                                        .recognise_line = is_start,
                                        .landmark.find = find_start,
                                        .read = read_xml,
                                        .anywhere = true};
