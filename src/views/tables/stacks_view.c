#include "views/tables/stacks_view.h"

#include "analysis/parallel/standing_words.h"
#include "base/text.h"
#include "views/layout/grid.h"
#include "views/layout/records.h"

#include <math.h>

enum {
    USUAL_FRAMES = 16 // of a deeper stack, people see both ends
};

static const char *const state_names[] = {[FOUND_RUNNING] = "running",
                                          [FOUND_BLOCKED] = "blocked",
                                          [FOUND_STOPPED] = "stopped",
                                          [FOUND_NOWHERE] = "unseen"};

static void write_lists(struct json *json, const struct standing *group) {
    json_begin_array(json, "ranks");
    for (size_t i = 0; i < group->ranks.count; i++)
        json_number(json, NULL, group->ranks.items[i]);
    json_end_array(json);
    json_begin_array(json, "frames");
    for (size_t i = 0; i < group->frames.count; i++)
        json_text(json, NULL, group->frames.items[i].name);
    json_end_array(json);
}

static void write_lists_as_text(struct records *records, const struct standing *group) {
    AUTO(number_list_free) struct number_list list = {0};
    for (size_t i = 0; i < group->ranks.count; i++)
        number_list_add(&list, group->ranks.items[i]);
    AUTO_FREE char *ranks = number_list_text(&list);
    record_text(records, "ranks", ranks);
    AUTO(buffer_free) struct buffer frames = {0};
    for (size_t i = 0; i < group->frames.count; i++)
        buffer_printf(&frames, "%s%s", i ? ";" : "", group->frames.items[i].name);
    record_text(records, "frames", buffer_text(&frames));
}

static void write_group(struct records *records, const void *item) {
    const struct standing *group = item;
    if (records_json(records))
        write_lists(records_json(records), group);
    else
        write_lists_as_text(records, group);
    record_number(records, "threads", group->threads);
    record_text(records, "activity", budget_part_name(group->part));
    record_text(records, "state", group->is_mixed ? "mixed" : state_names[group->whereabouts]);
    record_number(records, "seconds", group->seconds);
    record_number(records, "most_seconds", group->most_seconds);
    record_text(records, "name", group->place.name);
    record_text(records, "file", group->place.file);
    record_line(records, group->place.line);
    record_text(records, "call", group->call);
    record_text(records, "path", group->file);
    record_bool(records, "helper", group->helps);
}

static void add_who(struct buffer *text, const struct standings *standings,
                    const struct standing *group) {
    bool names_threads =
        !standings->is_job || group->threads > group->ranks.count || group->first_thread;
    if (names_threads && group->threads == 1)
        buffer_printf(text, "thread %u", group->first_thread);
    else if (names_threads)
        buffer_printf(text, "%s threads", in_count(group->threads).text);
    if (standings->is_job) {
        AUTO_FREE char *ranks = ranks_in_words(group->ranks.items, group->ranks.count);
        buffer_printf(text, "%s%s", names_threads ? " of " : "", ranks);
    }
}

static void add_what(struct buffer *text, const struct standing *group) {
    bool spins = group->whereabouts == FOUND_RUNNING &&
                 (group->part == PART_MPI || group->part == PART_THREADS);
    if (group->whereabouts == FOUND_STOPPED)
        buffer_add_text(text, "stopped by a signal or a debugger");
    else if (group->is_old)
        buffer_add_text(text, "not seen");
    else if (!group->call)
        buffer_add_text(text, standing_waits(group) ? budget_part_words(group->part) : "computing");
    else
        buffer_printf(text, "%s %s",
                      group->is_mixed                       ? "in"
                      : spins                               ? "spinning in"
                      : group->whereabouts == FOUND_BLOCKED ? "blocked in"
                                                            : "in",
                      group->call);
    if (group->file)
        buffer_printf(text, " on %s", group->file);
    if (!(group->most_seconds > 0))
        return;
    if (group->timed)
        buffer_printf(text, ", within %s", group->timed);
    buffer_printf(text, " for %s", in_seconds(group->seconds).text);
    if (group->most_seconds > 1.1 * group->seconds)
        buffer_printf(text, " to %s", in_seconds(group->most_seconds).text);
}

static char *heading_of(const struct standings *standings, const struct standing *group) {
    struct buffer heading = {0};
    add_who(&heading, standings, group);
    buffer_add_text(&heading, ": ");
    add_what(&heading, group);
    return buffer_take(&heading);
}

static char *summary_of(const struct standings *standings) {
    AUTO_FREE char *words = standings_in_words(standings);
    return words ? format_text("%s %s.", standings->is_running ? "Now" : "At the end", words)
                 : copy_text(standings->why_none ?: "No thread was seen there.");
}

static void write_frame(struct records *records, const void *item) {
    const struct standing_frame *frame = item;
    record_text(records, "name", frame->name);
    record_text(records, "file", frame->file && frame->line ? text_base_name(frame->file) : NULL);
    record_line(records, frame->line);
}

void json_standings(struct json *json, const struct standings *standings, size_t limit) {
    AUTO_FREE char *summary = summary_of(standings);
    json_text(json, "summary", summary);
    size_t count = 0;
    json_begin_array(json, "groups");
    for (size_t i = 0; i < standings->groups.count; i++) {
        const struct standing *group = &standings->groups.items[i];
        if (group->helps || count++ >= limit)
            continue;
        AUTO_FREE char *heading = heading_of(standings, group);
        json_begin_object(json, NULL);
        json_text(json, "heading", heading);
        json_bool(json, "is_old", group->is_old);
        json_records(json, "frames", RECORDS_OF(group->frames, write_frame));
        json_end_object(json);
    }
    json_end_array(json);
    json_number(json, "group_count", (double)count);
}

static void print_frames(const struct output *output, const struct standing *group, bool all) {
    struct grid grid = {.margin = 2, .untitled = !group->is_old};
    size_t count = group->frames.count;
    for (size_t i = 0; i < count; i++) {
        const struct standing_frame *frame = &group->frames.items[i];
        bool skips = !all && count > USUAL_FRAMES && i == USUAL_FRAMES / 4;
        size_t skipped = count - USUAL_FRAMES + 1;
        AUTO_FREE char *name =
            skips ? format_text("... %zu more", skipped) : copy_text(frame->name);
        struct grid_cell *cell = grid_add(
            &grid, group->is_old ? "where it last ran" : "from the outermost", GRID_NAME, name);
        if (skips)
            i += skipped - 1;
        else if (frame->file && frame->line)
            grid_note(cell, "(%s:%u)", text_base_name(frame->file), frame->line);
        grid_end_row(&grid);
    }
    if (count)
        grid_print(&grid, output);
}

static void print_note(const struct output *output, char *text) {
    print_gap(output);
    print_paragraph(output, "", text);
    free(text);
}

static void print_groups(const struct output *output, const struct standings *standings,
                         size_t limit, bool helpers) {
    size_t shown = 0, left_out = 0, helping = 0;
    bool unseen = false;
    for (size_t i = 0; i < standings->groups.count; i++) {
        const struct standing *group = &standings->groups.items[i];
        if (group->helps && !helpers) {
            helping += group->threads;
        } else if (limit && shown++ >= limit) {
            left_out++;
        } else {
            AUTO_FREE char *heading = heading_of(standings, group);
            print_heading(output, heading);
            print_frames(output, group, helpers || !limit);
            unseen |= group->is_old;
        }
    }
    if (left_out)
        print_note(output, format_text("And %zu more group%s (-n 0 lists all).", left_out,
                                       plural((double)left_out)));
    if (helping)
        print_note(output, format_text("Libraries have %s idle thread%s too (--internals).",
                                       in_count((double)helping).text, plural((double)helping)));
    if (unseen)
        print_note(output, copy_text("A thread that is not seen has had no sample of late, and no "
                                     "watcher saw where it is blocked. The run may have had "
                                     "--no-waits, or was paused or stopped."));
}

void view_stacks(const struct output *output, const struct standings *standings, size_t limit,
                 bool helpers) {
    const struct listing *texts = &standings->texts;
    struct record_list groups = RECORDS_OF(standings->groups, write_group);
    groups.count = at_most(groups.count, limit);
    AUTO_FREE char *summary = summary_of(standings);
    if (output->format == FORMAT_CSV) {
        csv_records(output->stream, groups);
    } else if (output->format == FORMAT_JSON) {
        struct json json = json_begin_document(output->stream);
        json_text(&json, "selection", texts->selection);
        json_text(&json, "summary", summary);
        json_records(&json, "groups", groups);
        json_end_document(&json, texts->warnings.items, texts->warnings.count);
    } else {
        print_selection(output, texts->selection);
        print_paragraph(output, "", summary);
        print_groups(output, standings, limit, helpers);
    }
}
