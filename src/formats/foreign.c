#include "formats/foreign.h"

#include "base/text.h"
#include "names/names.h"

#include <string.h>

enum {
    MOST_NODES = 20000000,
    MOST_VALUES = 400000000, // in one series
};

const char *foreign_excess(const struct table *table, size_t depth) {
    if (depth > DEEPEST_PATH)
        return TOO_DEEP;
    if (table->nodes.count > MOST_NODES)
        return "there are over 20 million distinct paths";
    return table->nodes.count * table->columns.count > MOST_VALUES
               ? "the paths have over 400 million values"
               : NULL;
}

bool foreign_fits(const struct table *table, size_t depth, const struct line *line,
                  struct error *error) {
    const char *excess = foreign_excess(table, depth);
    return !excess || (line ? fail_at_line(error, line, "%s", excess) : fail(error, "%s", excess));
}

uint32_t foreign_series(struct profile *profile, struct table *table) {
    if (!profile->threads.count)
        profile_add_thread(profile, (struct thread){0});
    return table_series(table, SERIES_THREAD, 0);
}

uint32_t foreign_module(struct profile *profile, const char *path) {
    if (!path || !*path)
        return NO_ID;
    return profile_module(profile, (struct module){.path = profile_text(profile, path)});
}

uint32_t foreign_function(struct profile *profile, const char *name, uint32_t module) {
    struct function function = {.module = module};
    if (text_starts_with(name, "_Z") || (text_starts_with(name, "__") && strstr(name, "_MOD_"))) {
        char *full = name_demangle(name);
        function.name = profile_take_text(profile, name_without_arguments(full));
        function.full_name = profile_take_text(profile, full);
    } else {
        function.name = profile_text(profile, name);
    }
    return profile_function(profile, function);
}

uint32_t foreign_known_function(struct profile *profile, struct id_map *known, text_id name,
                                uint32_t module) {
    uint32_t function = id_map_find(known, id_pair(name, module));
    return function != NO_ID
               ? function
               : id_map_intern(known, id_pair(name, module),
                               foreign_function(profile, text_of(profile, name), module));
}

void foreign_cut_short(struct profile *profile, const char *unit, size_t place) {
    profile->complete = false;
    profile_warn(profile, "The file is cut short at %s %zu; this is the part that is whole.", unit,
                 place);
}

uint32_t foreign_frame(struct profile *profile, const char *name, uint32_t module, uint32_t flags) {
    struct frame frame = {.function = foreign_function(profile, name, module), .flags = flags};
    return profile_frame(profile, frame);
}

uint32_t foreign_nameless_frame(struct profile *profile, text_id name, uint32_t module) {
    return profile_bare_frame(
        profile, (struct function){.name = name, .module = module, .kind = KIND_NAMELESS});
}

struct table *foreign_sample_table(struct profile *profile, uint32_t metric) {
    struct table *table = profile_add_table(profile, SHAPE_TREE);
    table_column(table, metric, COLUMN_SELF);
    table_column(table, metric, COLUMN_SAMPLES);
    return table;
}

void strays_add(struct strays *strays, const struct line *line) {
    if (strays->after_data && *skip_blanks(line->text) && !strays->pending++)
        strays->first_pending = line->number;
}

bool strays_note_data(struct strays *strays, const struct line *line, struct error *error) {
    if (strays->after_data && line->rank != strays->rank && line->rank >= 0 && strays->rank >= 0)
        return fail_at_line(error, line,
                            "the output of ranks %d and %d is mixed. Write a file for each rank, "
                            "and read them with --as-ranks",
                            strays->rank, line->rank);
    if (strays->pending && !strays->within)
        strays->first_within = strays->first_pending;
    strays->within += strays->pending;
    strays->pending = 0;
    strays->after_data = true;
    strays->rank = line->rank;
    return true;
}

void strays_warn(const struct strays *strays, struct profile *profile) {
    if (strays->within)
        profile_warn(profile,
                     "Left out %zu line%s among the data that could not be read, from line %zu on.",
                     strays->within, plural((double)strays->within), strays->first_within);
}
