#include "analysis/listings/lines.h"

#include "analysis/engine/arrange.h"
#include "analysis/listings/ratios.h"
#include "analysis/listings/top.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define NOTICEABLE_SHARE 0.002
#define ABOUT_DEBUG_INFORMATION "Lines need code built with -g, and a format that keeps them"

static void list_by(const struct query *query, enum grouping grouping, struct listing *listing) {
    struct selection selection = *query->selection;
    struct query regrouped = *query;
    selection.grouping = grouping;
    regrouped.selection = &selection;
    list_top_with_mix(&regrouped, listing);
    add_ratios(&regrouped, listing);
}

static int by_place(const void *left, const void *right) {
    const struct source_line *a = left, *b = right;
    if (!a->line || !b->line)
        return !a->line - !b->line;
    int order = strcmp(a->file ?: "", b->file ?: "");
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

// A call graph cannot give the total of a function in a cycle, which is at least its self.
static double weight_of(const struct row *row) {
    return isnan(row->total) ? row->self : row->total;
}

static int by_falling_total(const void *left, const void *right) {
    const struct row *a = &((const struct annotated_function *)left)->row,
                     *b = &((const struct annotated_function *)right)->row;
    int order = compare_falling(weight_of(a), weight_of(b));
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void add_lines(struct annotation *annotation, const struct query *query) {
    // By function: one more than its place in the annotation.
    AUTO_FREE size_t *place = allocate(query->profile->functions.count, sizeof *place);
    for (size_t i = 0; i < annotation->functions.count; i++)
        place[annotation->functions.items[i].row.label.function] = i + 1;
    AUTO(listing_free) struct listing lines;
    list_by(query, BY_LINE, &lines);
    for (size_t i = 0; i < lines.rows.count; i++) {
        const struct row *row = &lines.rows.items[i];
        if (row->label.function == NO_ID || !place[row->label.function])
            continue;
        struct annotated_function *function =
            &annotation->functions.items[place[row->label.function] - 1];
        struct source_line line = {.name = function->row.label.name,
                                   .file =
                                       row->label.line && *row->label.file ? row->label.file : NULL,
                                   .line = row->label.line,
                                   .self = row->self,
                                   .total = row->total,
                                   .ratios = row->amounts,
                                   .mix = row->mix};
        VECTOR_PUSH(function->lines, line);
    }
    for (; lines.blocks.count; lines.blocks.count--) // the ratios outlive their listing
        VECTOR_PUSH(annotation->listing.blocks, lines.blocks.items[lines.blocks.count - 1]);
}

// Returns how many went.
static size_t drop_functions_without_lines(struct annotation *annotation) {
    size_t kept = 0, count = annotation->functions.count;
    for (size_t i = 0; i < count; i++) {
        struct annotated_function function = annotation->functions.items[i];
        if (function.lines.count)
            qsort(function.lines.items, function.lines.count, sizeof(struct source_line), by_place);
        if (function.lines.count && function.lines.items[0].line)
            annotation->functions.items[kept++] = function;
        else
            VECTOR_FREE(function.lines);
    }
    annotation->functions.count = kept;
    return count - kept;
}

// Chooses the matches of `pattern`, or without one the noticeable functions.
static bool choose_functions(struct annotation *annotation, const struct query *query,
                             const struct pattern *pattern, struct error *error) {
    if (query->table->shape == SHAPE_FLAT)
        return fail(error, "this file is a flat table: it has no source lines. "
                           "`nestprof top` shows it");
    if (query->timed)
        return fail(error, "this metric is of timers, which have no source lines. "
                           "`nestprof timers` shows them");
    *annotation = (struct annotation){0};
    struct listing *listing = &annotation->listing;
    list_by(query, BY_FUNCTION, listing);
    for (size_t i = 0; i < listing->rows.count; i++) {
        const struct row *row = &listing->rows.items[i];
        if (row->label.kind == ROW_FUNCTION && row->label.function != NO_ID &&
            (pattern ? pattern_matches(pattern, row->label.name)
                     : weight_of(row) >= NOTICEABLE_SHARE * listing->total))
            VECTOR_PUSH(annotation->functions, (struct annotated_function){.row = *row});
    }
    add_lines(annotation, query);
    return true;
}

static void keep_costliest(struct annotation *annotation, size_t limit) {
    qsort(annotation->functions.items, annotation->functions.count,
          sizeof(struct annotated_function), by_falling_total);
    while (limit && annotation->functions.count > limit) {
        annotation->functions.count--;
        VECTOR_FREE(annotation->functions.items[annotation->functions.count].lines);
        annotation->listing.rows_left_out++;
    }
}

bool annotate_matches(struct annotation *annotation, const struct query *query,
                      const struct pattern *pattern, size_t limit, struct error *error) {
    if (!choose_functions(annotation, query, pattern, error))
        return false;
    size_t dropped = drop_functions_without_lines(annotation);
    if (!annotation->functions.count) {
        annotation_free(annotation);
        if (dropped)
            return fail(error, "what matches '%s' has no line information. %s",
                        pattern_text(pattern), ABOUT_DEBUG_INFORMATION);
        return fail(
            error, "no function in this profile matches '%s'. `nestprof top -n 0` lists every name",
            pattern_text(pattern));
    }
    struct listing *listing = &annotation->listing;
    if (dropped)
        VECTOR_PUSH(listing->warnings,
                    listing_text(listing,
                                 "Left out: %zu matching function%s with no line "
                                 "information. " ABOUT_DEBUG_INFORMATION ".",
                                 dropped, plural((double)dropped)));
    keep_costliest(annotation, limit);
    return true;
}

bool annotate_hottest(struct annotation *annotation, const struct query *query,
                      struct error *error) {
    if (!choose_functions(annotation, query, NULL, error))
        return false;
    drop_functions_without_lines(annotation);
    if (annotation->functions.count)
        return true;
    annotation_free(annotation);
    return fail(error, "the hottest functions have no line information. " ABOUT_DEBUG_INFORMATION);
}

void annotation_free(struct annotation *annotation) {
    for (size_t i = 0; i < annotation->functions.count; i++)
        VECTOR_FREE(annotation->functions.items[i].lines);
    VECTOR_FREE(annotation->functions);
    listing_free(&annotation->listing);
}
