#include "rundir/tables/wall.h"

#include "rundir/tables/wake_ups.h"

#include <math.h>

// Time that is spread over paths goes in steps of this, so that a trifle makes few nodes.
#define SMALLEST_STEP_NS 1e6
#define MOST_STEPS 1000 // in a thread's CPU time
// With fewer samples than this much time would have had, their causes need not be all there were.
#define UNSEEN_FACTOR 2
#define UNSEEN_MARGIN_NS 2.5e8

// Time at the end of a path, in one state.
struct piece {
    uint32_t node;
    enum state state;
    uint32_t file; // a frame, or NO_ID
    union {
        uint32_t whole; // the piece of user time that it is taken from, or NO_ID
        uint32_t cell;  // of user time itself: as in `struct sampled_time`
    };
    double ns, samples;
};

struct tally_piece {
    arena_ref tally;
    uint32_t piece; // among the running ones of its thread
};

struct account {
    const struct arena_thread *thread;
    struct arena_clocks clocks;
    VECTOR(struct piece) running; // one for each place; at first all that was sampled there
    VECTOR(struct piece) system, queued, blocked;
    VECTOR(struct piece) maybe_queued; // where it may have waited for a core, between sleeps
    VECTOR(struct piece) maybe_woken;  // where it ran next, if it waited for one as it woke
    double seen_blocked_ns;            // by the watcher, before that is scaled
    double long_gaps_ns;               // off the CPU, and in none of the samples' shares
    uint32_t kernel; // the running piece of the time that perf_event could not place, or NO_ID
};

#define SUM_OF(pieces) sum_of((pieces).items, (pieces).count)
#define SCALE_TO(pieces, ns) scale_to((pieces).items, (pieces).count, ns)

static double sum_of(const struct piece *pieces, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += pieces[i].ns;
    return sum;
}

// To whole nanoseconds, with exactly this sum.
static void scale_to(struct piece *pieces, size_t count, double ns) {
    double sum = sum_of(pieces, count), passed = 0, given = 0;
    for (size_t i = 0; sum > 0 && i < count; i++) {
        passed += pieces[i].ns;
        pieces[i].ns = round(passed / sum * ns) - given;
        given += pieces[i].ns;
    }
}

static struct piece piece_at(uint32_t node, enum state state, double ns) {
    return (struct piece){.node = node, .state = state, .file = NO_ID, .whole = NO_ID, .ns = ns};
}

static struct account *account_of(const struct wall *wall, arena_ref thread) {
    uint32_t id = id_map_find(&wall->account_of, thread);
    return id == NO_ID ? NULL : &wall->accounts.items[id];
}

static int against_tally(const void *key, const void *item) {
    arena_ref a = *(const arena_ref *)key, b = ((const struct tally_piece *)item)->tally;
    return (a > b) - (a < b);
}

static uint32_t piece_of_tally(const struct wall *wall, arena_ref tally) {
    const struct tally_piece *found =
        wall->tally_pieces.count ? bsearch(&tally, wall->tally_pieces.items,
                                           wall->tally_pieces.count, sizeof *found, against_tally)
                                 : NULL;
    return found ? found->piece : NO_ID;
}

static bool on_wall_clock(const struct wall *wall) {
    return wall->header->clock == ARENA_CLOCK_WALL;
}

void wall_open(struct wall *wall) {
    for (size_t i = 0; i < wall->file->threads.count; i++) {
        const struct arena_thread *thread = wall->file->threads.items[i];
        const struct arena_clocks *clocks = arena_thread_clocks(thread);
        if (!clocks)
            continue;
        id_map_intern(&wall->account_of, arena_ref_of(wall->file, thread),
                      (uint32_t)wall->accounts.count);
        VECTOR_PUSH(wall->accounts,
                    (struct account){.thread = thread, .clocks = *clocks, .kernel = NO_ID});
    }
    if (!wall->accounts.count)
        return;
    uint32_t metric = profile_metric(wall->profile, "wall", MEANING_WALL_TIME, UNIT_SECONDS, 1e-9,
                                     METRIC_STACKS_CHECKED);
    wall->profile->metrics.items[metric].flags |= METRIC_HAS_STATES;
    wall->column = table_column(wall->table, metric, COLUMN_SELF);
    table_column(wall->table, metric, COLUMN_SAMPLES);
}

bool wall_has_clocks(const struct wall *wall, arena_ref thread) {
    return account_of(wall, thread) != NULL;
}

void wall_add_sampled(struct wall *wall, struct sampled_time time) {
    struct account *account = account_of(wall, time.thread);
    if (!account)
        return;
    uint32_t id = (uint32_t)account->running.count;
    if (time.tally)
        VECTOR_PUSH(wall->tally_pieces, (struct tally_piece){time.tally, id});
    if (time.in_kernel)
        account->kernel = id;
    struct piece piece =
        piece_at(time.node, time.in_kernel ? STATE_SYSTEM : STATE_NONE, (double)time.ns);
    piece.samples = (double)time.samples;
    piece.cell = time.cell;
    VECTOR_PUSH(account->running, piece);
}

static struct piece blocked_piece(const struct wall *wall, struct blocked_sample sample) {
    struct piece piece = piece_at(sample.node, sample.state, sample.ns);
    piece.samples = (double)sample.samples;
    if (sample.file && *sample.file && state_names_files(sample.state))
        piece.file = file_frame(wall->profile, sample.file, sample.request_size);
    return piece;
}

void wall_add_blocked(struct wall *wall, struct blocked_sample sample) {
    struct account *account = account_of(wall, sample.thread);
    if (!account || !(sample.ns > 0) || on_wall_clock(wall))
        return;
    VECTOR_PUSH(account->blocked, blocked_piece(wall, sample));
}

static bool is_still_counting(const struct wall *wall, const struct account *account) {
    return !account->clocks.end_ns && account->thread->tid &&
           !(wall->header->flags & ARENA_PAUSED_NOW);
}

static const enum state states[ARENA_STATES] = {[ARENA_IN_SYSTEM] = STATE_SYSTEM,
                                                [ARENA_IN_FAULTS] = STATE_PAGE_FAULTS,
                                                [ARENA_IN_FILE_SYSTEM] = STATE_FILE_SYSTEM,
                                                [ARENA_FOR_CORE] = STATE_CORE,
                                                [ARENA_FOR_LOCK] = STATE_LOCK,
                                                [ARENA_FOR_FILE] = STATE_FILE,
                                                [ARENA_FOR_PIPE] = STATE_PIPE,
                                                [ARENA_FOR_SLEEP] = STATE_SLEEP,
                                                [ARENA_FOR_CHILD] = STATE_CHILD,
                                                [ARENA_FOR_OTHER] = STATE_BLOCKED};

enum state state_of_wait(const struct arena_wait *wait) {
    return states[wait->cause];
}

static void add_share(struct wall *wall, const struct arena_share *share) {
    const struct arena_tally *tally = (const void *)(wall->file->bytes + share->tally);
    const struct arena_file_name *file = (const void *)(wall->file->bytes + share->file);
    struct account *account = account_of(wall, tally->thread);
    uint32_t place = piece_of_tally(wall, share->tally);
    if (!account || place == NO_ID || (share->beyond_tally && account->kernel == NO_ID))
        return;
    struct piece piece =
        piece_at(account->running.items[place].node, states[share->state], (double)share->ns);
    piece.samples = (double)share->samples;
    piece.whole = share->beyond_tally ? account->kernel : place;
    if (share->file && state_names_files(piece.state))
        piece.file = file_frame(wall->profile, file->path, share->request_size);
    if (share->state == ARENA_FOR_OTHER && !on_wall_clock(wall))
        VECTOR_PUSH(account->maybe_queued, piece);
    else if (share->state == ARENA_FOR_SLEEP && !on_wall_clock(wall))
        VECTOR_PUSH(account->maybe_woken, piece);
    else if (on_wall_clock(wall) || state_is_on_cpu(piece.state))
        VECTOR_PUSH(account->system, piece);
    else if (piece.state == STATE_CORE)
        VECTOR_PUSH(account->queued, piece);
}

static void take_from_wholes(struct account *account) {
    for (size_t i = 0; i < account->system.count; i++) {
        struct piece *piece = &account->system.items[i];
        struct piece *whole = &account->running.items[piece->whole];
        whole->ns -= piece->ns = fmin(piece->ns, whole->ns);
        whole->samples -= piece->samples = fmin(piece->samples, whole->samples);
    }
}

static uint32_t unsampled_node(const struct wall *wall) {
    return table_child(wall->table, ROOT_NODE,
                       profile_named_frame(wall->profile, KIND_LOSS, UNSAMPLED));
}

// The samples tell where system time was, and the kernel how much there was of it.
static void settle_system_time(const struct wall *wall, struct account *account, double cpu_ns) {
    const uint64_t *counted = account->clocks.counted;
    double ticks = (double)counted[ARENA_USER_TICKS_NS] + (double)counted[ARENA_SYSTEM_TICKS_NS];
    double exact = ticks > 0 ? round(cpu_ns * ((double)counted[ARENA_SYSTEM_TICKS_NS] / ticks)) : 0;
    if (account->kernel != NO_ID || !(ticks > 0)) {
        take_from_wholes(account);
        return;
    }
    double sampled = SUM_OF(account->system), unsampled = 0;
    for (size_t i = 0; i < account->running.count; i++) {
        const struct piece *piece = &account->running.items[i];
        const struct node *at = &wall->table->nodes.items[piece->node];
        if (piece->samples > 0 || at->parent != ROOT_NODE)
            continue;
        struct piece missed = piece_at(piece->node, STATE_SYSTEM, 0);
        missed.whole = (uint32_t)i;
        unsampled += missed.ns = fmin(piece->ns, fmax(exact - sampled - unsampled, 0));
        VECTOR_PUSH(account->system, missed);
    }
    SCALE_TO(account->system, exact);
    take_from_wholes(account);
}

// In proportion to the pieces' time, which must not all be zero.
static void spread_queue_time(struct account *account, double ns, const struct piece *pieces,
                              size_t count) {
    double sum = sum_of(pieces, count), passed = 0, given = 0;
    double step = fmax(SMALLEST_STEP_NS, round(SUM_OF(account->running) / MOST_STEPS));
    const struct piece *largest = pieces;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        passed += piece->ns;
        double share = floor((passed / sum * ns - given) / step) * step;
        if (share > 0) {
            VECTOR_PUSH(account->queued, piece_at(piece->node, STATE_CORE, share));
            given += share;
        }
        largest = largest->ns >= piece->ns ? largest : piece;
    }
    VECTOR_PUSH(account->queued, piece_at(largest->node, STATE_CORE, ns - given));
}

// One for each blocked piece. The caller frees them.
static struct watched_wait *watched_waits(const struct account *account) {
    size_t count = account->blocked.count;
    struct watched_wait *waits = allocate(count, sizeof *waits);
    AUTO(id_map_free) struct id_map first_at = {0};
    AUTO_FREE struct watched_wait *of_node = allocate(count, sizeof *of_node); // by its first piece
    double scale = account->seen_blocked_ns / SUM_OF(account->blocked);
    for (uint32_t i = 0; i < count; i++) {
        const struct piece *piece = &account->blocked.items[i];
        waits[i] = (struct watched_wait){.seen = piece->ns * scale, .looks = piece->samples};
        of_node[id_map_intern(&first_at, piece->node, i)].seen += waits[i].seen;
    }
    for (size_t i = 0; i < account->maybe_woken.count; i++) {
        uint32_t first = id_map_find(&first_at, account->maybe_woken.items[i].node);
        if (first != NO_ID)
            of_node[first].in_gaps += account->maybe_woken.items[i].ns;
    }
    for (size_t i = 0; i < count; i++) {
        struct watched_wait all = of_node[id_map_find(&first_at, account->blocked.items[i].node)];
        waits[i].in_gaps = all.seen > 0 ? all.in_gaps * waits[i].seen / all.seen : 0;
    }
    return waits;
}

// Else the gaps between samples do not tell which of the waits are brief.
static bool samples_met_waits(const struct account *account, const struct watched_wait *waits) {
    double met = 0;
    for (size_t i = 0; i < account->blocked.count; i++)
        met += waits[i].in_gaps;
    return 2 * met > SUM_OF(account->maybe_woken);
}

// A call on a file is not over until the thread runs again, so there the wait counts for the file.
static void spread_wake_ups(struct account *account, double ns) {
    size_t count = account->blocked.count;
    struct time_off_cpu time = {.blocked = SUM_OF(account->blocked), .waking = ns};
    AUTO_FREE struct piece *waking = allocate(count, sizeof *waking);
    for (size_t i = 0; i < count; i++)
        waking[i] =
            piece_at(account->blocked.items[i].node, STATE_CORE, account->blocked.items[i].ns);
    AUTO_FREE struct watched_wait *waits = watched_waits(account);
    if (samples_met_waits(account, waits)) {
        time.in_long_gaps = account->long_gaps_ns;
        divide_among_waits(waits, count, time);
        for (size_t i = 0; i < count; i++) {
            account->blocked.items[i].ns = waits[i].blocked;
            waking[i].ns = waits[i].waking;
        }
        SCALE_TO(account->blocked, time.blocked);
    }
    scale_to(waking, count, ns);
    for (size_t i = 0; i < count; i++) {
        if (account->blocked.items[i].state == STATE_FILE)
            account->blocked.items[i].ns += waking[i].ns;
        else
            VECTOR_PUSH(account->queued, waking[i]);
    }
}

// Returns the part of `ns` that it has put where the thread woke.
static double settle_wake_ups(struct account *account, double ns, bool sleeps_are_placed) {
    if (!sleeps_are_placed) {
        for (size_t i = 0; i < account->maybe_woken.count; i++)
            VECTOR_PUSH(account->maybe_queued, account->maybe_woken.items[i]);
        return 0;
    }
    double woken = SUM_OF(account->maybe_woken), all = woken + SUM_OF(account->maybe_queued);
    double part = woken > 0 ? floor(ns * woken / all) : 0;
    spread_wake_ups(account, part);
    return part;
}

// What the samples did not see of the wait for a core was mostly among sleeps. The rest goes to
// the paths as they ran.
static void settle_queue_time(const struct wall *wall, struct account *account, double ns,
                              bool sleeps_are_placed) {
    double unseen = ns - SUM_OF(account->queued);
    if (unseen <= 0) {
        SCALE_TO(account->queued, ns);
        unseen = 0;
    }
    unseen -= settle_wake_ups(account, unseen, sleeps_are_placed);
    double among_sleeps = fmin(unseen, SUM_OF(account->maybe_queued)), rest = unseen - among_sleeps;
    if (among_sleeps > 0)
        spread_queue_time(account, among_sleeps, account->maybe_queued.items,
                          account->maybe_queued.count);
    if (rest > 0 && SUM_OF(account->running) > 0)
        spread_queue_time(account, rest, account->running.items, account->running.count);
    else if (rest > 0)
        VECTOR_PUSH(account->queued, piece_at(unsampled_node(wall), STATE_CORE, rest));
}

// Returns the part that no sample stands for.
static double settle_blocked_time(struct account *account, double ns) {
    double seen = account->seen_blocked_ns = SUM_OF(account->blocked);
    bool covers = seen > 0 && ns <= UNSEEN_FACTOR * seen + UNSEEN_MARGIN_NS;
    SCALE_TO(account->blocked, covers ? ns : round(seen));
    double unseen = ns - SUM_OF(account->blocked);
    VECTOR_PUSH(account->blocked, piece_at(ROOT_NODE, STATE_BLOCKED, unseen));
    return unseen;
}

static void divide_lifetime(struct wall *wall, struct account *account,
                            struct blocked_totals *totals) {
    const uint64_t *counted = account->clocks.counted;
    double cpu = SUM_OF(account->running), life = (double)counted[ARENA_WALL_NS];
    double counted_until =
        fmax((double)account->clocks.latest[ARENA_WALL_NS], wall->end_of_delay_ns);
    if (is_still_counting(wall, account))
        life += fmax(round(wall->last_known_ns) - counted_until, 0);
    double unsampled = (double)counted[ARENA_CPU_NS] - cpu;
    if (unsampled > 0) {
        VECTOR_PUSH(account->running, piece_at(unsampled_node(wall), STATE_NONE, unsampled));
        cpu += unsampled;
    }
    double off = fmax(life - cpu, 0), seen_queued = SUM_OF(account->queued);
    double queued = fmin(fmax((double)counted[ARENA_QUEUE_NS], seen_queued), off);
    account->long_gaps_ns =
        off - seen_queued - SUM_OF(account->maybe_queued) - SUM_OF(account->maybe_woken);
    double unseen = settle_blocked_time(account, off - queued);
    settle_queue_time(wall, account, queued, !(unseen > 0) && off > queued);
    settle_system_time(wall, account, cpu);
    totals->ns += off - queued;
    totals->unseen_ns += unseen;
}

static uint32_t node_of(const struct wall *wall, const struct piece *piece) {
    uint32_t node = piece->node;
    if (piece->state != STATE_NONE)
        node = table_child(wall->table, node, state_frame(wall->profile, piece->state));
    return piece->file == NO_ID ? node : table_child(wall->table, node, piece->file);
}

struct wall_place wall_place_sampled(const struct wall *wall, arena_ref ref, int state) {
    uint32_t id = piece_of_tally(wall, ref);
    const struct arena_tally *tally = id == NO_ID ? NULL : (const void *)(wall->file->bytes + ref);
    arena_ref thread = tally ? tally->thread : ref;
    const struct account *account = account_of(wall, thread);
    if (!account || state >= ARENA_STATES)
        return (struct wall_place){NO_ID, NO_ID};
    struct piece piece = piece_at(ROOT_NODE, state < 0 ? STATE_NONE : states[state], 0);
    if (!tally && piece.state == STATE_SYSTEM)
        id = account->kernel;
    piece.node = id == NO_ID ? unsampled_node(wall) : account->running.items[id].node;
    return (struct wall_place){id_map_find(wall->threads, thread), node_of(wall, &piece)};
}

struct wall_place wall_place_blocked(const struct wall *wall, struct blocked_sample sample) {
    if (!account_of(wall, sample.thread))
        return (struct wall_place){NO_ID, NO_ID};
    struct piece piece = blocked_piece(wall, sample);
    return (struct wall_place){id_map_find(wall->threads, sample.thread), node_of(wall, &piece)};
}

static void add_cells(const struct wall *wall, uint32_t thread, const struct piece *pieces,
                      size_t count) {
    struct table *table = wall->table;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        if (!(piece->ns > 0) && !(piece->samples > 0))
            continue;
        uint32_t node = node_of(wall, piece);
        uint32_t series = table_series(table, SERIES_THREAD, thread);
        double *cell =
            piece->state == STATE_NONE && piece->cell != NO_ID
                ? table->series.items[series].values.items + piece->cell * table->columns.count
                : table_add_cell(table, series, node);
        cell[wall->column] = piece->ns;
        cell[wall->column + 1] = piece->samples;
    }
}

#define FLUSH(pieces)                                                                              \
    do {                                                                                           \
        if ((pieces).count)                                                                        \
            add_cells(wall, thread, (pieces).items, (pieces).count);                               \
        VECTOR_FREE(pieces);                                                                       \
    } while (0)

struct blocked_totals wall_finish(struct wall *wall) {
    struct blocked_totals totals = {0};
    for (size_t i = 0; i < wall->file->shares.count; i++)
        add_share(wall, wall->file->shares.items[i]);
    for (size_t i = 0; i < wall->accounts.count; i++) {
        struct account *account = &wall->accounts.items[i];
        uint32_t thread = id_map_find(wall->threads, arena_ref_of(wall->file, account->thread));
        if (on_wall_clock(wall))
            take_from_wholes(account);
        else
            divide_lifetime(wall, account, &totals);
        FLUSH(account->running);
        FLUSH(account->system);
        FLUSH(account->queued);
        FLUSH(account->blocked);
        VECTOR_FREE(account->maybe_queued);
        VECTOR_FREE(account->maybe_woken);
    }
    VECTOR_FREE(wall->accounts);
    id_map_free(&wall->account_of);
    VECTOR_FREE(wall->tally_pieces);
    return totals;
}
