#include "rundir/tables/events.h"

#include "layout/events.h"

// The sums of one event's tallies.
struct account {
    double values[EVENT_VALUES];
    int error;
};

static const char *name_of(const struct arena_file *file, size_t source) {
    return file->sources.items[source - 1]->metrics[0].name;
}

static bool is_of_event(const struct arena_tally *tally, size_t source) {
    return tally->source == source &&
           (size_t)tally->record.words * ARENA_ALIGNMENT >= arena_tally_size(EVENT_VALUES);
}

static struct account account_of(const struct arena_file *file, size_t source) {
    struct account account = {0};
    struct event_code code;
    if (file->sources.items[source - 1]->metric_count != 1 ||
        !event_named(name_of(file, source), &code))
        return account;
    for (size_t i = 0; i < file->tallies.count; i++) {
        const struct arena_tally *tally = file->tallies.items[i];
        if (!is_of_event(tally, source))
            continue;
        for (size_t value = 0; value < EVENT_VALUES; value++)
            account.values[value] += (double)tally->values[value];
        account.error = (int)tally->values[EVENT_ERROR] ?: account.error;
    }
    return account;
}

static bool was_counted(const struct account *account) {
    return account->values[EVENT_OPENED] > account->values[EVENT_NEVER_RAN] ||
           account->values[EVENT_PLACED] > 0;
}

static bool was_tried(const struct account *account) {
    return account->values[EVENT_OPENED] > 0 || account->values[EVENT_REFUSED] > 0;
}

bool event_went_uncounted(const struct arena_file *file, size_t source) {
    struct account account = account_of(file, source);
    return was_tried(&account) && !was_counted(&account);
}

struct placing {
    struct samples *samples;
    const struct wall *wall;
    uint32_t column;
};

static void add_row(const struct placing *placing, arena_ref thread, enum function_kind kind,
                    const char *name, double events) {
    if (events <= 0)
        return;
    struct table *table = placing->samples->table;
    uint32_t frame = profile_named_frame(placing->samples->profile, kind, name);
    uint32_t node = table_child(table, ROOT_NODE, frame);
    uint32_t id = id_map_find(placing->wall->threads, thread);
    table_add_cell(table, table_series(table, SERIES_THREAD, id), node)[placing->column] = events;
}

// The kernel's own count of a thread's faults also has those within system calls, and those after
// its last sample.
static void add_other_faults(const struct placing *placing, size_t source) {
    const struct arena_file *file = placing->wall->file;
    AUTO(id_map_free) struct id_map place_of = {0};
    AUTO_FREE double *known = allocate(file->threads.count, sizeof *known);
    for (uint32_t i = 0; i < file->threads.count; i++)
        id_map_intern(&place_of, arena_ref_of(file, file->threads.items[i]), i);
    for (size_t i = 0; i < file->tallies.count; i++) {
        const struct arena_tally *tally = file->tallies.items[i];
        uint32_t place = id_map_find(&place_of, tally->thread);
        for (size_t value = 0; is_of_event(tally, source) && place != NO_ID && value <= EVENT_OWN;
             value++)
            known[place] += (double)tally->values[value];
    }
    for (size_t i = 0; i < file->threads.count; i++) {
        const struct arena_clocks *clocks = arena_thread_clocks(file->threads.items[i]);
        if (clocks)
            add_row(placing, arena_ref_of(file, file->threads.items[i]), KIND_LOSS, UNSAMPLED,
                    (double)clocks->counted[ARENA_FAULTS] - known[i]);
    }
}

static void add_unplaced(const struct placing *placing, size_t source) {
    const struct arena_file *file = placing->wall->file;
    for (size_t i = 0; i < file->tallies.count; i++) {
        const struct arena_tally *tally = file->tallies.items[i];
        if (!is_of_event(tally, source))
            continue;
        add_row(placing, tally->thread, KIND_LOSS, UNSAMPLED,
                (double)tally->values[EVENT_UNSAMPLED]);
        add_row(placing, tally->thread, KIND_FUNCTION, OWN_FUNCTION,
                (double)tally->values[EVENT_OWN]);
    }
    struct event_code code = {0};
    if (event_named(name_of(file, source), &code) &&
        event_is_software(code, PERF_COUNT_SW_PAGE_FAULTS))
        add_other_faults(placing, source);
}

static void warn_of_gaps(struct profile *profile, const char *name, const struct account *account) {
    if (account->values[EVENT_REFUSED] > 0 || !was_counted(account))
        profile_warn(profile, "%s could not be counted in %s: %s.", name,
                     was_counted(account) ? "some threads" : "one or more processes",
                     event_refusal(account->error ?: EBUSY));
    if (account->values[EVENT_MULTIPLEXED] > 0)
        profile_warn(profile,
                     "%s had a counter for only part of the time, so its values are scaled up "
                     "from that part.",
                     name);
}

static void cover(struct rank_events *events, text_id name, bool counted, double cpu_ns) {
    size_t i = 0;
    while (i < events->covers.count && events->covers.items[i].name != name)
        i++;
    if (i == events->covers.count)
        VECTOR_PUSH(events->covers, (struct event_cover){.name = name});
    events->covers.items[i].counted |= counted;
    events->covers.items[i].balance_ns += counted ? cpu_ns : -cpu_ns;
}

void events_end_rank(struct rank_events *events, struct profile *profile, uint32_t number) {
    for (size_t i = 0; i < events->covers.count; i++) {
        struct event_cover event = events->covers.items[i];
        profile_note(profile, (struct note){NOTE_EVENT, event.counted && event.balance_ns >= 0,
                                            event.name, .figures = {[EVENT_RANK] = number}});
    }
    VECTOR_FREE(events->covers);
}

void events_add(struct rank_events *events, struct samples *samples, const struct wall *wall) {
    struct profile *profile = samples->profile;
    for (size_t source = 1; source <= wall->file->sources.count; source++) {
        const char *name = name_of(wall->file, source);
        struct account account = account_of(wall->file, source);
        if (!was_tried(&account))
            continue;
        warn_of_gaps(profile, name, &account);
        uint32_t column =
            table_find_column(samples->table, profile_find_metric(profile, name), COLUMN_SELF);
        if (was_counted(&account) && column != NO_ID)
            add_unplaced(&(struct placing){samples, wall, column}, source);
        cover(events, profile_text(profile, name), was_counted(&account),
              (double)wall->header->cpu_ns);
    }
}
