#include "analysis/parallel/standings.h"

#include "analysis/engine/activities.h"
#include "analysis/engine/culprit.h"
#include "base/text.h"
#include "model/states.h"

#include <math.h>
#include <string.h>

// Samples in a row for less time may all be in one function by chance.
#define LASTING_SECONDS 0.2

struct survey {
    struct standings *standings;
    const struct query *query;
    bool internals;
    struct role *roles;       // by function
    uint8_t *activities;      // by node
    struct culprit *culprits; // by node
    struct dictionary keys;   // of the groups
    VECTOR(uint32_t) path;    // of the thread at hand: the nodes of its stack, outermost first
    size_t place;             // the index in it of the user's innermost function, or its length
};

static uint32_t frame_at(const struct survey *survey, size_t index) {
    return survey->query->table->nodes.items[survey->path.items[index]].frame;
}

static struct role role_at(const struct survey *survey, size_t index) {
    return survey->roles[survey->query->profile->frames.items[frame_at(survey, index)].function];
}

static const char *name_at(const struct survey *survey, size_t index) {
    return query_name(survey->query, function_of(survey->query->profile, frame_at(survey, index)));
}

static bool is_inlined(const struct survey *survey, size_t index) {
    return survey->query->profile->frames.items[frame_at(survey, index)].flags & FRAME_INLINED;
}

static void trace_path(struct survey *survey, uint32_t node) {
    const struct table *table = survey->query->table;
    survey->path.count = 0;
    for (uint32_t at = node; at != ROOT_NODE; at = table->nodes.items[at].parent) {
        uint32_t frame = table->nodes.items[at].frame;
        enum function_kind kind = function_of(survey->query->profile, frame)->kind;
        if (!is_timed(kind) && !is_state_or_file(kind))
            VECTOR_PUSH(survey->path, at);
    }
    uint32_t *path = survey->path.items;
    size_t count = survey->place = survey->path.count;
    for (size_t i = 0; i < count / 2; i++) {
        uint32_t inner = path[i];
        path[i] = path[count - 1 - i];
        path[count - 1 - i] = inner;
    }
    for (size_t i = 0; i < count; i++)
        if (frame_at(survey, i) == survey->culprits[node].frame)
            survey->place = i;
}

// The index of the call into MPI, OpenMP or the system, or the path's length. Code that runs may
// call the last in passing.
static size_t find_call(const struct survey *survey, enum budget_part part) {
    for (size_t i = survey->place + 1; i < survey->path.count; i++) {
        enum owner owner = role_at(survey, i).owner;
        if (part == PART_MPI ? mpi_routine(name_at(survey, i)) != NULL
                             : owner == OWNER_SYSTEM || owner == OWNER_OPENMP)
            return i;
    }
    return survey->path.count;
}

// For how long all the callers of the frame at `index` have stood still.
static double seconds_below(const struct survey *survey, size_t index,
                            const struct last_stack *details, size_t count) {
    const struct node *nodes = survey->query->table->nodes.items;
    uint32_t caller = survey->path.items[index ? index - 1 : 0];
    double most = NAN;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = details[i].node;
        while (node > caller)
            node = nodes[node].parent;
        if (details[i].whereabouts == FOUND_STAYING && node == caller)
            most = fmax(most, details[i].microseconds / 1e6);
    }
    return most;
}

static struct standing_frame shown_frame(const struct survey *survey, size_t index) {
    const struct profile *profile = survey->query->profile;
    const struct frame *frame = &profile->frames.items[frame_at(survey, index)];
    return (struct standing_frame){name_at(survey, index),
                                   frame->file ? text_of(profile, frame->file) : NULL, frame->line};
}

// The first index, up to `limit`, that is not of the code that starts a program or a thread.
static size_t past_start_up(const struct survey *survey, size_t limit) {
    // A stripped program has no name for _start.
    size_t first = limit > 1 && text_starts_with(name_at(survey, 1), "__libc_start_main");
    while (first < limit &&
           (role_at(survey, first).owner == OWNER_SYSTEM || role_at(survey, first).plumbing) &&
           strcmp(name_at(survey, first), "main") != 0)
        first++;
    return first;
}

// For work, the time is that of the innermost function, from `index` outwards, that has lasted.
// Samples cannot tell when an inlined one was entered.
static void time_by_samples(const struct survey *survey, struct standing *one, size_t index,
                            const struct last_stack *details, size_t count) {
    if (!survey->path.count)
        return;
    index -= index == survey->path.count;
    size_t outermost = past_start_up(survey, index);
    while (index > outermost &&
           (is_inlined(survey, index) ||
            (!one->call && !(seconds_below(survey, index, details, count) >= LASTING_SECONDS))))
        index--;
    one->timed = name_at(survey, index);
    one->seconds = seconds_below(survey, index, details, count);
    bool is_above_place = index < survey->place && survey->place < survey->path.count;
    if (!one->call && index > outermost && is_above_place && !is_inlined(survey, index + 1) &&
        role_at(survey, index).owner == OWNER_USER)
        one->place = shown_frame(survey, index);
}

static void list_frames(const struct survey *survey, struct standing *one, size_t call) {
    bool whole = survey->internals || survey->place == survey->path.count;
    size_t first = whole ? 0 : past_start_up(survey, survey->place);
    size_t end = whole ? survey->path.count : call;
    if (!whole && one->part == PART_MPI && call == survey->path.count)
        end = survey->place + 1;
    else if (!one->call)
        end = survey->path.count;
    for (size_t i = first; i < end; i++)
        if (!survey->query->selection->no_inline || !is_inlined(survey, i))
            VECTOR_PUSH(one->frames, shown_frame(survey, i));
    bool is_listed = one->call && one->frames.count &&
                     !strcmp(one->frames.items[one->frames.count - 1].name, one->call);
    if (one->call && !is_listed && (!whole || !end))
        VECTOR_PUSH(one->frames, (struct standing_frame){.name = one->call});
}

static const char *call_name(struct survey *survey, uint32_t frame) {
    return listing_take(&survey->standings->texts,
                        culprit_call(survey->query, (struct culprit){NO_ID, frame}));
}

static bool passes_through(const struct table *table, uint32_t node, uint32_t above) {
    while (node > above)
        node = table->nodes.items[node].parent;
    return node == above;
}

// `records` are those of one thread. False if the selection leaves it out.
static bool describe(struct survey *survey, const struct last_stack *records, size_t count,
                     struct standing *one) {
    const struct query *query = survey->query;
    const struct profile *profile = query->profile;
    const struct last_stack *open = NULL;
    for (size_t i = 1; i < count; i++)
        open = records[i].whereabouts == FOUND_IN_CALL ? &records[i] : open;
    uint32_t node = records->node == NO_ID ? ROOT_NODE : records->node;
    if (open && !passes_through(query->table, node, open->node))
        node = open->node;
    if (query->reach[node] != REACH_CHOSEN)
        return false;
    trace_path(survey, node);
    bool seen = records->whereabouts != FOUND_NOWHERE || open;
    *one = (struct standing){.whereabouts = records->whereabouts,
                             .part = seen ? budget_part(survey->activities[node]) : PART_OTHER,
                             .is_old = !seen,
                             .seconds = records->microseconds / 1e6};
    bool runs = one->whereabouts == FOUND_RUNNING;
    // nestprof's own time is no wait.
    if (runs && one->part == PART_OTHER)
        one->part = PART_COMPUTE;
    size_t call = find_call(survey, one->part);
    if (standing_waits(one))
        one->call = call_name(survey, one->part == PART_MPI || call == survey->path.count
                                          ? survey->culprits[node].call
                                          : frame_at(survey, call));
    if (survey->place < survey->path.count)
        one->place = shown_frame(survey, survey->place);
    uint32_t last = query->table->nodes.items[node].frame;
    if (node != ROOT_NODE && function_of(profile, last)->kind == KIND_FILE)
        one->file = frame_name(profile, last);
    bool polls = one->call && role_of_function(one->call).polls;
    if (open && !polls && one->whereabouts != FOUND_STOPPED)
        one->seconds = open->microseconds / 1e6;
    else if (runs)
        time_by_samples(survey, one,
                        one->call && !polls && call < survey->path.count ? call : survey->place,
                        records + 1, count - 1);
    if (call < survey->path.count && one->timed == name_at(survey, call))
        one->timed = NULL;
    const struct thread *thread = &profile->threads.items[records->thread];
    one->helps = thread->tid != thread->pid && !one->place.name && survey->path.count &&
                 (standing_waits(one) || one->is_old);
    one->first_thread = thread->number;
    list_frames(survey, one, call);
    return true;
}

// Code that runs changes its line from one sample to the next, and stays in its group.
static uint32_t group_number(struct survey *survey, const struct standing *one) {
    AUTO(buffer_free) struct buffer key = {0};
    buffer_printf(&key, "%d %d %d %d %s", one->whereabouts == FOUND_STOPPED, one->is_old, one->part,
                  one->helps, one->file ? one->file : "");
    for (size_t i = 0; i < one->frames.count; i++) {
        const struct standing_frame *frame = &one->frames.items[i];
        buffer_printf(&key, "\n%s %u", frame->name, i + 1 < one->frames.count ? frame->line : 0);
    }
    return dictionary_intern(&survey->keys, key.data, key.size);
}

static void join_group(struct survey *survey, struct standing one, uint32_t rank) {
    struct standings *standings = survey->standings;
    uint32_t number = group_number(survey, &one);
    one.most_seconds = one.seconds;
    if (number == standings->groups.count)
        VECTOR_PUSH(standings->groups, one);
    struct standing *group = &standings->groups.items[number];
    if (group->threads++) {
        size_t count = one.frames.count;
        if (count && count == group->frames.count &&
            one.frames.items[count - 1].line != group->frames.items[count - 1].line)
            group->frames.items[count - 1].line = 0;
        group->is_mixed |= one.whereabouts != group->whereabouts;
        if (one.timed != group->timed)
            group->timed = NULL;
        if (one.place.line != group->place.line)
            group->place.line = 0;
        VECTOR_FREE(one.frames);
    }
    group->seconds = fmin(group->seconds, one.seconds);
    group->most_seconds = fmax(group->most_seconds, one.seconds);
    if (!group->ranks.count || group->ranks.items[group->ranks.count - 1] != rank)
        VECTOR_PUSH(group->ranks, rank);
}

static void survey_rank(struct survey *survey, const struct rank *rank) {
    const struct profile *profile = survey->query->profile;
    const struct number_list *threads = &survey->query->selection->threads;
    size_t count;
    const struct last_stack *records =
        extras_of(profile, &last_stack_kind, (uint32_t)(rank - profile->ranks.items), &count);
    if (!count)
        VECTOR_PUSH(survey->standings->ended, rank->number);
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && records[end].whereabouts >= FOUND_IN_CALL;)
            end++;
        uint32_t number = profile->threads.items[records[first].thread].number;
        struct standing one;
        if (number_list_admits(threads, number) &&
            describe(survey, records + first, end - first, &one))
            join_group(survey, one, rank->number);
    }
}

static int odd_first(const void *left, const void *right) {
    const struct standing *a = left, *b = right;
    const size_t keys[][2] = {{a->helps, b->helps},
                              {!a->frames.count, !b->frames.count},
                              {a->part == PART_CHILD, b->part == PART_CHILD},
                              {a->ranks.count, b->ranks.count},
                              {a->threads, b->threads},
                              {a->part == PART_MPI, b->part == PART_MPI},
                              {standing_waits(a), standing_waits(b)},
                              {a->ranks.items[0], b->ranks.items[0]},
                              {a->first_thread, b->first_thread}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static const char *why_none(struct listing *texts, const struct profile *profile) {
    const char *ending = profile_fact(profile, FACT_ENDING);
    if (profile->complete && ending)
        return listing_text(texts,
                            "The run has finished (%s), so no thread is left to show. `stacks` is "
                            "for a job that is still running, or was killed.",
                            ending);
    return extras_exist(profile, &last_stack_kind) && extras_sample_table(profile)
               ? NULL
               : "This profile holds no last stacks. `nestprof run` keeps them, with its samples, "
                 "for processes that are still running or were killed; a sum of runs has none.";
}

bool standings_of(struct standings *standings, const struct profile *profile,
                  const struct selection *selection, bool internals, struct error *error) {
    const char *ending = profile_fact(profile, FACT_ENDING);
    *standings = (struct standings){.is_running = ending && !strcmp(ending, "still running"),
                                    .is_job = profile->ranks.count > 1};
    for (size_t i = 0; i < profile->warnings.count; i++)
        VECTOR_PUSH(standings->texts.warnings, profile->warnings.items[i]);
    if ((standings->why_none = why_none(&standings->texts, profile)))
        return true;
    const struct table *table = extras_sample_table(profile);
    struct selection of_samples = *selection;
    of_samples.metric =
        table->columns.count
            ? text_of(profile, profile->metrics.items[table->columns.items->metric].name)
            : "";
    AUTO(query_close) struct query query;
    if (!query_open(&query, profile, &of_samples, error))
        return false;
    if (query.table != table)
        return fail(error, "its last stacks belong to no metric");
    for (size_t i = 0; i < query.warnings.count; i++)
        VECTOR_PUSH(standings->texts.warnings,
                    listing_copy(&standings->texts, query.warnings.items[i]));
    AUTO_FREE char *words = selection_in_words(selection, profile);
    standings->texts.selection = listing_copy(&standings->texts, words);
    AUTO_FREE struct role *roles = roles_of(&query);
    AUTO_FREE uint8_t *activities = activities_of(&query, ALL_ACTIVITIES);
    AUTO_FREE struct culprit *culprits = culprits_of(&query);
    struct survey survey = {standings, &query, internals, roles, activities, .culprits = culprits};
    for (size_t i = 0; i < query.ranks.count; i++)
        survey_rank(&survey, query.ranks.items[i].rank);
    dictionary_free(&survey.keys);
    VECTOR_FREE(survey.path);
    if (standings->groups.count)
        qsort(standings->groups.items, standings->groups.count, sizeof(struct standing), odd_first);
    return true;
}

void standings_free(struct standings *standings) {
    for (size_t i = 0; i < standings->groups.count; i++) {
        VECTOR_FREE(standings->groups.items[i].frames);
        VECTOR_FREE(standings->groups.items[i].ranks);
    }
    VECTOR_FREE(standings->groups);
    VECTOR_FREE(standings->ended);
    listing_free(&standings->texts);
}
