#include "analysis/parallel/meetings.h"

#include "analysis/engine/columns.h"
#include "analysis/listings/top.h"
#include "analysis/parallel/traffic.h"
#include "analysis/parallel/waits.h"
#include "base/text.h"
#include "names/activity.h"

#include <math.h>
#include <string.h>

// Worse than gigabit Ethernet. A collective takes a step for each doubling of the ranks.
#define SLOW_LATENCY 1e-4  // seconds
#define SLOW_BANDWIDTH 5e7 // bytes a second

#define USUAL_SHARE 0.9 // of the messages

#define CALLER_MARK " in " // in the names that BY_CALLER gives

static bool is_collective(const char *call) {
    static const char *const starts[] = {"MPI_Barrier", "MPI_All",     "MPI_Bcast", "MPI_Reduce",
                                         "MPI_Gather",  "MPI_Scatter", "MPI_Scan",  "MPI_Exscan"};
    return text_starts_with_any(call, starts, COUNT_OF(starts));
}

// The counts know only the native caller, which may be mpi4py's. The samples know the script's.
static void find_python_caller(struct meetings *meetings, const struct profile *profile,
                               const struct selection *selection, struct listing *texts) {
    AUTO(waits_free) struct waits waits = {0};
    struct error error;
    if (!meetings->call || !has_python(profile) || !waits_of(&waits, profile, selection, &error))
        return;
    for (size_t i = 0; i < waits.rows.count; i++) {
        const struct wait *wait = &waits.rows.items[i];
        if (wait->call && !strcmp(wait->call, meetings->call)) {
            if (wait->in_python)
                meetings->caller = listing_copy(texts, wait->name);
            return;
        }
    }
}

static void add_sends(struct meetings *meetings, const struct query *query) {
    double messages[SIZE_CLASSES], all = 0, so_far = 0;
    sizes_of_messages(query, messages);
    for (unsigned i = 0; i < SIZE_CLASSES; i++)
        all += messages[i];
    for (unsigned i = 0; i < SIZE_CLASSES && so_far < USUAL_SHARE * all; i++) {
        so_far += messages[i];
        meetings->usual_size = size_class_limit(i);
    }
    meetings->sends = all / (double)query->ranks.count;
}

struct meetings meetings_of(const struct profile *profile, struct selection selection,
                            struct listing *texts) {
    struct meetings meetings = {0};
    struct error error;
    AUTO(query_close) struct query query;
    AUTO(listing_free) struct listing top = {0};
    const struct selection asked = selection;
    selection.metric = METRIC_TIME;
    selection.grouping = BY_CALLER;
    selection.statistic = STAT_MEAN;
    if (!query_open(&query, profile, &selection, &error))
        return meetings;
    list_top(&query, &top);
    double steps = ceil(log2((double)profile->ranks.count));
    for (size_t i = 0; i < top.rows.count; i++) {
        const struct row *row = &top.rows.items[i];
        const char *mark = strstr(row->label.name, CALLER_MARK);
        if (row->label.kind != ROW_MPI || !mark)
            continue;
        const char *call =
            listing_text(&top, "%.*s", (int)(mark - row->label.name), row->label.name);
        struct role role = role_of_function(call);
        if (role.activity != ACTIVITY_MPI)
            continue;
        double bytes = fmax(row_amount(row, MEANING_MESSAGE_BYTES), 0);
        double transfer = (role.polls ? 0 : row->calls * SLOW_LATENCY) + bytes / SLOW_BANDWIDTH;
        meetings.bytes += bytes;
        meetings.most_transfer += transfer * (is_collective(call) ? steps : 1);
        meetings.in_all += row->total;
        meetings.in_collectives += is_collective(call) ? row->total : 0;
        if (row->total > meetings.seconds) {
            meetings.call = listing_copy(texts, call);
            meetings.caller = listing_copy(texts, mark + strlen(CALLER_MARK));
            meetings.seconds = row->total;
            meetings.calls = row->calls;
        }
    }
    if (!selection_splits_ranks(&asked) && !asked.from && !asked.until)
        add_sends(&meetings, &query);
    find_python_caller(&meetings, profile, &asked, texts);
    return meetings;
}
