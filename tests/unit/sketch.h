// Builds small profiles from paths written as text, for tests of the analysis.
#ifndef NESTPROF_TESTS_SKETCH_H
#define NESTPROF_TESTS_SKETCH_H

#include "analysis/engine/listing.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define assert_near(value, expected) assert_true(fabs((value) - (expected)) < 1e-9)

// A profile with one tree of one metric, in whole seconds.
static inline struct profile *sketch_new(const char *metric, enum column_role role,
                                         uint32_t flags) {
    struct profile *profile = profile_new("sketch");
    table_column(profile_add_table(profile, SHAPE_TREE),
                 profile_metric(profile, metric,
                                flags & METRIC_CONCURRENT ? MEANING_TIMER_TIME : MEANING_CPU_TIME,
                                UNIT_SECONDS, 1, flags),
                 role);
    return profile;
}

static inline uint32_t sketch_thread(struct profile *profile, uint32_t rank, uint32_t number) {
    while (profile->ranks.count <= rank)
        profile_add_rank(profile, (uint32_t)profile->ranks.count);
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.items[i].rank == rank && profile->threads.items[i].number == number)
            return i;
    return profile_add_thread(profile, (struct thread){.rank = rank, .number = number});
}

// One letter is one step: lower case a function, upper case a timer, a digit a stage. A "+" before
// a letter marks it inlined.
static inline double *sketch_cell(struct profile *profile, uint32_t rank, uint32_t thread,
                                  const char *path) {
    struct table *table = profile->tables.items[0];
    uint32_t node = ROOT_NODE;
    for (; *path; path++) {
        bool inlined = *path == '+';
        path += inlined;
        enum function_kind kind = *path >= 'a' ? KIND_FUNCTION : KIND_TIMER;
        uint32_t id =
            profile_named_frame(profile, *path <= '9' ? KIND_STAGE : kind, (char[]){*path, 0});
        struct frame frame = profile->frames.items[id];
        frame.flags = inlined ? FRAME_INLINED : 0;
        node = table_child(table, node, profile_frame(profile, frame));
    }
    uint32_t series = table_series(table, SERIES_THREAD, sketch_thread(profile, rank, thread));
    return table_cell(table, series, node);
}

static inline struct query sketch_query(const struct profile *profile,
                                        const struct selection *selection) {
    struct query query;
    struct error error;
    if (!profile_validate(profile, &error) || !query_open(&query, profile, selection, &error))
        fail_msg("%s", error.message);
    return query;
}

static inline const struct row *row_named(const struct listing *listing, const char *name) {
    for (size_t i = 0; i < listing->rows.count; i++)
        if (!strcmp(listing->rows.items[i].label.name, name))
            return &listing->rows.items[i];
    return NULL;
}

#endif
