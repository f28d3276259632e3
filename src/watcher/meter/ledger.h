// Adds up the memory of processes so that shared pages count once.
//
// Resident sizes are cheap to read, but count a shared page in each process. A census tells what is
// shared, but visits every page. So sizes are followed closely, and corrected by the latest census.
// What that leaves open is doubt, and is not counted. Sizes are in bytes.
#ifndef NESTPROF_WATCHER_METER_LEDGER_H
#define NESTPROF_WATCHER_METER_LEDGER_H

#include "base/vector.h"
#include "layout/memory_log.h"
#include "watcher/meter/kernel_text.h"

// Zero, but for the pid, is a process that has not been read.
struct account {
    pid_t pid;
    pid_t survivor; // the thread that shows its memory once the first has ended, or 0
    unsigned looks;
    struct residence now, before;
    struct lineage lineage;
    bool grew;
    bool climbs, climbed;  // was growing past its high-water mark, at this look and the last
    bool borrows_memory;   // its parent's, after vfork
    uint64_t inherited;    // anonymous, and counted in an elder
    uint64_t mapped_share; // at the census, as are the next two
    uint64_t mapped_counted, faults_counted;
};

struct ledger {
    VECTOR(struct account) accounts; // parents before their children
    struct memory_summit summit;     // only its climbers, which ended since the last look
};

void ledger_open_account(struct ledger *ledger, pid_t pid); // unless it has one
// Enter each account once a look, in order.
void ledger_enter(struct ledger *ledger, size_t index, struct residence now,
                  struct lineage lineage);
void ledger_note_ending(struct ledger *ledger, const struct account *account);
// One for each account. A zero one was left out.
void ledger_enter_census(struct ledger *ledger, const struct sharing *census);

// Brings the marks of the largest processes up to date. Those of ended ones stay.
void ledger_update_marks(const struct ledger *ledger, struct memory_mark marks[MEMORY_LOG_MARKS]);

struct memory_level ledger_level(const struct ledger *ledger);
// The same between the last two looks, if a process's high-water mark proves a spike; else zero.
struct memory_level ledger_spike(const struct ledger *ledger);
// In MEMORY_LOG_UNIT: how much further those got that climbed at the last look, and have fallen.
uint32_t ledger_last_climb(const struct ledger *ledger);

#endif
