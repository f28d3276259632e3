// Keeps the figures of layout/heap.h, so that they are right after a kill at any moment. Signal
// safe. All needs the lock, unless it says otherwise.
#ifndef NESTPROF_RUNTIME_SOURCES_HEAP_LEDGER_H
#define NESTPROF_RUNTIME_SOURCES_HEAP_LEDGER_H

#include "layout/heap.h"

// Adds the process's record, unless it is there. False when there is no room.
bool ledger_open(enum heap_standing standing, uint16_t flags);
void ledger_forget(void); // for a new arena

// These need an open ledger.
void ledger_flag(enum heap_flag flag);
void ledger_note_weight(uint64_t weight); // of a block that is not exact
void ledger_allocate(struct arena_tally *holder, uint64_t bytes, uint64_t variance);
void ledger_change(struct arena_tally *holder, int64_t bytes, int64_t variance);
// Call once the changes of a moment are made. `holder` is the one that grew.
void ledger_note_highs(struct arena_tally *holder, uint64_t now_ns);

// Copies of the record's, which need no lock, nor even an arena.
extern _Atomic uint64_t ledger_live, ledger_peak;

#endif
