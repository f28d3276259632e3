#include "model/extra_sets.h"
#include "model/limits.h"
#include "model/profile.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TABLES = 1000,
};

static bool is_text(const struct profile *profile, text_id id) {
    return id < profile->strings.entries.count;
}

static bool is_figure(double value) {
    return isnan(value) || fabs(value) <= MAX_MAGNITUDE;
}

static bool is_first(struct id_map *seen, uint64_t key) {
    uint32_t id = (uint32_t)seen->count;
    return id_map_intern(seen, key, id) == id;
}

static const char no_string[] = "it refers to a string that does not exist";
static const char repeated[] = "it repeats an earlier one";
static const char out_of_range[] = "a value is infinite or beyond 1e60";

// What is wrong with one record, or NULL. `seen` lasts over all the records of its kind.
typedef const char *record_check(const struct profile *profile, size_t id, struct id_map *seen);

static const char *check_string(const struct profile *profile, size_t id, struct id_map *seen) {
    (void)seen;
    struct dictionary_entry entry = profile->strings.entries.items[id];
    return memchr(entry.bytes, 0, entry.size) ? "it holds a NUL" : NULL;
}

static const char *check_module(const struct profile *profile, size_t id, struct id_map *seen) {
    (void)seen;
    struct module module = profile->modules.items[id];
    if (!is_text(profile, module.path) || !is_text(profile, module.build_id))
        return no_string;
    return (uint32_t)module.symbols > SYMBOLS_CHANGED ? "its state of symbols is unknown" : NULL;
}

static const char *check_function(const struct profile *profile, size_t id, struct id_map *seen) {
    (void)seen;
    struct function function = profile->functions.items[id];
    if (!is_text(profile, function.name) || !is_text(profile, function.full_name) ||
        !is_text(profile, function.file))
        return no_string;
    if (function.module != NO_ID && function.module >= profile->modules.count)
        return "its module does not exist";
    return (uint32_t)function.kind > KIND_FILE ? "its kind is unknown" : NULL;
}

static const char *check_frame(const struct profile *profile, size_t id, struct id_map *seen) {
    (void)seen;
    struct frame frame = profile->frames.items[id];
    if (!is_text(profile, frame.file))
        return no_string;
    if (frame.function >= profile->functions.count)
        return "its function does not exist";
    return frame.flags & ~(uint32_t)(FRAME_INLINED | FRAME_INFERRED) ? "a flag is unknown" : NULL;
}

static const char *check_metric(const struct profile *profile, size_t id, struct id_map *seen) {
    struct metric metric = profile->metrics.items[id];
    if (!is_text(profile, metric.name) || !is_text(profile, metric.unit_name))
        return no_string;
    if (!(metric.scale >= 1 / MAX_MAGNITUDE && metric.scale <= MAX_MAGNITUDE))
        return "its scale is not between 1e-60 and 1e60";
    if (metric.flags & ~(uint32_t)(METRIC_CONCURRENT | METRIC_STACKS_CHECKED | METRIC_HAS_STATES))
        return "a flag is unknown";
    return is_first(seen, metric.name) ? NULL : repeated;
}

static const char *check_rank(const struct profile *profile, size_t id, struct id_map *seen) {
    struct rank rank = profile->ranks.items[id];
    if (!is_text(profile, rank.host))
        return no_string;
    if (!is_figure(rank.wall) || !is_figure(rank.cpu) || !is_figure(rank.peak_memory) ||
        !is_figure(rank.startup) || !is_figure(rank.shutdown) || !is_figure(rank.paused))
        return out_of_range;
    if (rank.number == NO_ID)
        return "its number is out of range";
    return is_first(seen, rank.number) ? NULL : repeated;
}

static const char *check_thread(const struct profile *profile, size_t id, struct id_map *seen) {
    struct thread thread = profile->threads.items[id];
    if (!is_text(profile, thread.name))
        return no_string;
    if (thread.rank >= profile->ranks.count)
        return "its rank does not exist";
    return is_first(seen, id_pair(thread.rank, thread.number)) ? NULL : repeated;
}

static const char *check_fact(const struct profile *profile, size_t id, struct id_map *seen) {
    struct fact fact = profile->facts.items[id];
    if (!is_text(profile, fact.key) || !is_text(profile, fact.value))
        return no_string;
    return is_first(seen, fact.key) ? NULL : repeated;
}

static const char *check_counter(const struct profile *profile, size_t id, struct id_map *seen) {
    struct counter counter = profile->counters.items[id];
    if (!is_text(profile, counter.name) || !is_text(profile, counter.unit))
        return no_string;
    if (!is_figure(counter.value))
        return out_of_range;
    return is_first(seen, counter.name) ? NULL : repeated;
}

static const char *check_note(const struct profile *profile, size_t id, struct id_map *seen) {
    (void)seen;
    const struct note *note = &profile->notes.items[id];
    for (size_t i = 0; i < NOTE_FIGURES; i++)
        if (!is_figure(note->figures[i]))
            return out_of_range;
    return is_text(profile, note->subject) && is_text(profile, note->other) ? NULL : no_string;
}

static bool check_records(const struct profile *profile, struct error *error) {
    const struct {
        const char *name;
        size_t count, limit;
        record_check *check;
    } kinds[] = {
        {"string", profile->strings.entries.count, INT32_MAX, check_string},
        {"module", profile->modules.count, INT32_MAX, check_module},
        {"function", profile->functions.count, INT32_MAX, check_function},
        {"frame", profile->frames.count, INT32_MAX, check_frame},
        {"metric", profile->metrics.count, MOST_NAMED, check_metric},
        {"rank", profile->ranks.count, INT32_MAX, check_rank},
        {"thread", profile->threads.count, INT32_MAX, check_thread},
        {"fact", profile->facts.count, MOST_NAMED, check_fact},
        {"counter", profile->counters.count, MOST_NAMED, check_counter},
        {"note", profile->notes.count, INT32_MAX, check_note},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].count > kinds[i].limit)
            return fail(error, "there are over %zu %ss", kinds[i].limit, kinds[i].name);
        AUTO(id_map_free) struct id_map seen = {0};
        const char *problem = NULL;
        size_t id = 0;
        while (id < kinds[i].count && !(problem = kinds[i].check(profile, id, &seen)))
            id++;
        if (problem)
            return fail(error, "%s %zu: %s", kinds[i].name, id, problem);
    }
    return true;
}

static bool check_columns(const struct profile *profile, const struct table *table,
                          struct error *error) {
    AUTO(id_map_free) struct id_map seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < table->columns.count; i++) {
        struct column column = table->columns.items[i];
        if (column.metric >= profile->metrics.count || (uint32_t)column.role >= COLUMN_ROLES)
            ok = fail(error, "column %zu: its metric or role does not exist", i);
        else if (!is_first(&seen, id_pair(column.metric, column.role)))
            ok = fail(error, "column %zu: %s", i, repeated);
    }
    return ok;
}

static const char *check_node(const struct profile *profile, const struct table *table, size_t id,
                              uint32_t *depths) {
    struct node node = table->nodes.items[id];
    if (node.parent >= id)
        return "its parent does not come before it";
    if (node.frame >= profile->frames.count)
        return "its frame does not exist";
    depths[id] = depths[node.parent] + 1;
    if (depths[id] > DEEPEST_PATH)
        return TOO_DEEP;
    if (table->shape != SHAPE_TREE && depths[id] > 2)
        return "it is too deep for a table that is not a tree";
    if (table->shape == SHAPE_FLAT && depths[id] == 2 &&
        function_of(profile, table->nodes.items[node.parent].frame)->kind != KIND_STAGE)
        return "only a stage can hold rows in a flat table";
    return NULL;
}

static bool check_nodes(const struct profile *profile, const struct table *table,
                        struct error *error) {
    size_t count = table->nodes.count;
    if (!count || table->nodes.items[0].parent != NO_ID || table->nodes.items[0].frame != NO_ID)
        return fail(error, "it has no root");
    if (count > INT32_MAX)
        return fail(error, "it has over %d nodes", INT32_MAX);
    AUTO_FREE uint32_t *depths = allocate(count, sizeof *depths);
    const char *problem = NULL;
    size_t id = 1;
    while (id < count && !(problem = check_node(profile, table, id, depths)))
        id++;
    return !problem || fail(error, "node %zu: %s", id, problem);
}

// Lists of children take a fraction of the time and memory that a hash table would.
static bool check_siblings(const struct profile *profile, const struct table *table,
                           struct error *error) {
    size_t count = table->nodes.count;
    AUTO_FREE uint32_t *first_child = allocate(count, sizeof *first_child);
    AUTO_FREE uint32_t *next_sibling = allocate(count, sizeof *next_sibling);
    AUTO_FREE uint32_t *last_under = allocate(profile->frames.count, sizeof *last_under);
    for (uint32_t id = (uint32_t)count - 1; id; id--) {
        next_sibling[id] = first_child[table->nodes.items[id].parent];
        first_child[table->nodes.items[id].parent] = id;
    }
    bool ok = true;
    for (uint32_t parent = 0; ok && parent < count; parent++)
        for (uint32_t id = first_child[parent]; ok && id; id = next_sibling[id]) {
            uint32_t *mark = &last_under[table->nodes.items[id].frame];
            if (*mark == parent + 1)
                ok = fail(error, "node %u: %s", id, repeated);
            *mark = parent + 1;
        }
    return ok;
}

const char *series_problem(const struct table *table, const struct series *series) {
    if (series->values.count != series->nodes.count * table->columns.count)
        return "it lacks one value for each cell and column";
    for (size_t cell = 0; cell < series->nodes.count; cell++)
        if (series->nodes.items[cell] >= table->nodes.count)
            return "a cell's node does not exist";
    bool holds_ranks = series->kind == SERIES_MIN_RANK || series->kind == SERIES_MAX_RANK;
    for (size_t i = 0; i < series->values.count; i++) {
        double value = series->values.items[i];
        if (!is_figure(value))
            return out_of_range;
        if (holds_ranks && !isnan(value) && (value < 0 || value >= NO_ID || value != floor(value)))
            return "a value is not a rank number";
    }
    return NULL;
}

static const char *check_series(const struct profile *profile, const struct table *table,
                                uint32_t id, uint32_t *last_in) {
    const struct series *series = &table->series.items[id];
    bool of_thread = series->kind == SERIES_THREAD;
    if ((uint32_t)series->kind > SERIES_MAX_RANK)
        return "its kind is unknown";
    if (of_thread ? series->thread >= profile->threads.count : series->thread != NO_ID)
        return "its thread does not exist";
    if (of_thread != (table->series.items[0].kind == SERIES_THREAD))
        return "threads are mixed with figures reduced over ranks";
    const char *problem = series_problem(table, series);
    for (size_t cell = 0; !problem && cell < series->nodes.count; cell++) {
        uint32_t node = series->nodes.items[cell];
        if (last_in[node] == id + 1)
            return "a node has two cells";
        last_in[node] = id + 1;
    }
    return problem;
}

static bool check_all_series(const struct profile *profile, const struct table *table,
                             struct error *error) {
    AUTO_FREE uint32_t *last_in = allocate(table->nodes.count, sizeof *last_in);
    AUTO(id_map_free) struct id_map seen = {0};
    bool ok = true;
    for (uint32_t id = 0; ok && id < table->series.count; id++) {
        const struct series *series = &table->series.items[id];
        const char *problem = is_first(&seen, id_pair(series->kind, series->thread))
                                  ? check_series(profile, table, id, last_in)
                                  : repeated;
        ok = !problem || fail(error, "series %u: %s", id, problem);
    }
    return ok;
}

static bool check_table(const struct profile *profile, const struct table *table,
                        struct error *error) {
    if ((uint32_t)table->shape > SHAPE_FLAT)
        return fail(error, "its shape is unknown");
    return check_columns(profile, table, error) && check_nodes(profile, table, error) &&
           check_siblings(profile, table, error) && check_all_series(profile, table, error);
}

static bool check_profile(const struct profile *profile, struct error *error) {
    if (!is_text(profile, profile->format) || *text_of(profile, NO_TEXT))
        return fail(error, "the empty string or the name of the format is missing");
    if (!profile->ranks.count)
        return fail(error, "there is no rank");
    if (profile->tables.count > MAX_TABLES)
        return fail(error, "there are over %d tables", MAX_TABLES);
    if (!check_records(profile, error))
        return false;
    for (size_t i = 0; i < profile->tables.count; i++)
        if (!check_table(profile, profile->tables.items[i], error))
            return fail_in(error, "table %zu", i);
    return extras_validate(profile, error);
}

bool profile_validate(const struct profile *profile, struct error *error) {
    return check_profile(profile, error) || fail_in(error, "invalid profile");
}
