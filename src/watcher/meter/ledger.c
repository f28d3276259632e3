#include "watcher/meter/ledger.h"

#include <sys/param.h>
#include <unistd.h>

enum {
    LEAST_CLIMB = 1 << 20 // less is the slack of the kernel's counters
};

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static uint32_t in_units(uint64_t bytes) {
    return (uint32_t)MIN(bytes / MEMORY_LOG_UNIT, UINT32_MAX);
}

void ledger_open_account(struct ledger *ledger, pid_t pid) {
    for (size_t i = 0; i < ledger->accounts.count; i++)
        if (ledger->accounts.items[i].pid == pid)
            return;
    VECTOR_PUSH(ledger->accounts, (struct account){.pid = pid});
}

// The parent, or for an orphan the largest of those before it; or NULL.
static const struct account *elder_of(const struct ledger *ledger, size_t index) {
    const struct account *accounts = ledger->accounts.items, *largest = NULL;
    for (size_t i = 0; i < index; i++) {
        if (accounts[i].pid == accounts[index].now.parent)
            return &accounts[i];
        if (!largest || accounts[i].now.anonymous > largest->now.anonymous)
            largest = &accounts[i];
    }
    return largest;
}

static bool is_at_high_water(struct residence now) {
    return now.anonymous + now.mapped + LEAST_CLIMB >= now.high_water;
}

void ledger_enter(struct ledger *ledger, size_t index, struct residence now,
                  struct lineage lineage) {
    struct account *account = &ledger->accounts.items[index];
    account->before = account->now;
    account->now = now;
    account->lineage = lineage;
    account->climbed = account->climbs;
    bool grew = account->looks && now.anonymous > account->before.anonymous + LEAST_CLIMB;
    bool may_lack_a_core = account->grew && now.runs;
    account->grew = grew;
    account->climbs = (grew || may_lack_a_core) && is_at_high_water(now);
    const struct account *elder = lineage.forked ? elder_of(ledger, index) : NULL;
    // A real fork does not inherit the mapped pages.
    account->borrows_memory = elder && elder->pid == now.parent &&
                              elder->now.mapped == now.mapped &&
                              elder->now.anonymous == now.anonymous;
    if (!elder)
        account->inherited = 0;
    else if (!account->looks || account->borrows_memory)
        account->inherited = MAX(elder->now.anonymous, elder->before.anonymous);
    account->inherited = MIN(account->inherited, now.anonymous);
    account->mapped_share = MIN(account->mapped_share, now.mapped);
    account->mapped_counted = MIN(account->mapped_counted, now.mapped);
    account->looks++;
}

void ledger_note_ending(struct ledger *ledger, const struct account *account) {
    for (size_t i = 0; account->climbs && i < MEMORY_LOG_CLIMBERS; i++)
        if (!ledger->summit.climbers[i].pid) {
            ledger->summit.climbers[i].pid = account->pid;
            ledger->summit.climbers[i].high_water = in_units(account->now.high_water);
            return;
        }
}

// The process's own mark, or else the lowest.
static struct memory_mark *place_for(struct memory_mark *marks, pid_t pid) {
    struct memory_mark *lowest = marks;
    for (struct memory_mark *mark = marks; mark < marks + MEMORY_LOG_MARKS; mark++) {
        if (!mark->pid || mark->pid == pid)
            return mark;
        if (mark->high_water < lowest->high_water)
            lowest = mark;
    }
    return lowest;
}

void ledger_update_marks(const struct ledger *ledger, struct memory_mark marks[MEMORY_LOG_MARKS]) {
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        struct memory_mark mark = {account->pid, in_units(account->now.high_water)};
        struct memory_mark *place = place_for(marks, mark.pid);
        if (!account->borrows_memory &&
            (place->pid == mark.pid || place->high_water < mark.high_water))
            *place = mark;
    }
}

// What is counted twice is put down to the forks alone, so that it goes when they end.
static void settle_inheritance(struct ledger *ledger, const struct sharing *census) {
    double twice = 0, in_forks = 0;
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        if (!census[i].anonymous || account->borrows_memory)
            return;
        double shared = (double)(census[i].anonymous - census[i].anonymous_share);
        twice += shared;
        in_forks += account->lineage.forked ? shared : 0;
    }
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = &ledger->accounts.items[i];
        double shared = (double)(census[i].anonymous - census[i].anonymous_share);
        double part = account->lineage.forked && shared > 0 ? twice * shared / in_forks : 0;
        account->inherited = (uint64_t)MIN(part, (double)account->now.anonymous);
        account->faults_counted = account->lineage.faults;
    }
}

void ledger_enter_census(struct ledger *ledger, const struct sharing *census) {
    settle_inheritance(ledger, census);
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        struct account *account = &ledger->accounts.items[i];
        if (!census[i].mapped)
            continue;
        account->mapped_share = MIN(census[i].mapped_share, account->now.mapped);
        account->mapped_counted = census[i].mapped;
    }
}

struct memory_level ledger_level(const struct ledger *ledger) {
    uint64_t anonymous = 0, inherited = 0, faults = 0, share = 0, largest = 0, uncounted = 0;
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        if (account->borrows_memory)
            continue;
        anonymous += account->now.anonymous - account->inherited;
        inherited += account->inherited;
        faults += excess(account->lineage.faults, account->faults_counted);
        share += account->mapped_share;
        largest = MAX(largest, account->now.mapped);
        uncounted += excess(account->now.mapped, account->mapped_counted);
    }
    // A write copies an inherited page, which takes a fault and changes no size.
    uint64_t copied = MIN(inherited, faults * (uint64_t)getpagesize());
    return (struct memory_level){in_units(anonymous), in_units(share), in_units(largest),
                                 in_units(copied + uncounted)};
}

struct memory_level ledger_spike(const struct ledger *ledger) {
    uint64_t throughout = 0, spike = 0;
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        if (account->looks < 2 || account->borrows_memory)
            continue;
        uint64_t least = MIN(account->now.anonymous, account->before.anonymous);
        uint64_t mapped = MAX(account->now.mapped, account->before.mapped);
        throughout += excess(least, account->inherited);
        if (account->now.high_water > account->before.high_water)
            spike = MAX(spike, excess(account->now.high_water, least + mapped));
    }
    struct memory_level level = ledger_level(ledger);
    uint32_t then = in_units(throughout + spike);
    if (!spike || then <= level.anonymous)
        return (struct memory_level){0};
    level.anonymous = then;
    return level;
}

uint32_t ledger_last_climb(const struct ledger *ledger) {
    uint64_t climb = 0;
    for (size_t i = 0; i < ledger->accounts.count; i++) {
        const struct account *account = &ledger->accounts.items[i];
        if (account->climbed && !is_at_high_water(account->now))
            climb += excess(account->now.high_water, account->before.high_water);
    }
    return in_units(climb);
}
