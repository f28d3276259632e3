// A diagnosis is a small function from evidence to findings. diagnoses.c lists them all.
#ifndef NESTPROF_ANALYSIS_DIAGNOSE_DIAGNOSIS_H
#define NESTPROF_ANALYSIS_DIAGNOSE_DIAGNOSIS_H

#include "analysis/listings/overview.h"
#include "analysis/memory/holders.h"
#include "analysis/parallel/balance.h"
#include "analysis/parallel/budget.h"
#include "analysis/parallel/thread_use.h"
#include "base/quantity.h"
#include "base/text.h"

#include <math.h>

// NAN and NULL are unknown.
struct finding {
    const char *kind;   // of its diagnosis
    struct label place; // the user's function to look at, with `file` and `line` if they are known
    double rank;
    double seconds; // of wall time that a cure would recover
    // The report puts "Could save 1.2 s: " before the text, and shows the place's file and line
    // unless the text has them. The advice is one line.
    const char *text, *advice;
};

// Borrows the evidence, of which a diagnosis has what its row in the list asks for. The owner frees
// the vector.
struct inquiry {
    const struct profile *profile;
    const struct selection *selection; // of the report
    const struct note *note;
    const struct balance *balance;
    const struct overview *overview;
    const struct budgets *budgets;    // NULL where they are unknown
    const struct thread_use *threads; // NULL where unknown, and with one thread
    const struct memory *memory;      // of the highest peak
    const struct query *query;        // behind the hottest rows
    const struct listing *hottest;    // every row, by falling self
    const struct query *timers;       // of their time; NULL without timers
    struct listing *texts;            // holds the words of the findings
    const char *kind;                 // of the diagnosis at work
    VECTOR(struct finding) found;
};

// Adds a finding with this text. The caller may fill in the rest, until the next call.
struct finding *add_finding(struct inquiry *inquiry, const char *format, ...) PRINTF_LIKE(2);

const struct finding *finding_of_kind(const struct inquiry *inquiry, const char *kind); // or NULL

// Whether a finding so far says that some rank holds up the others.
bool found_imbalance(const struct inquiry *inquiry);

const char *cause_in_words(struct inquiry *inquiry, const struct cause *cause, bool says_timer);

typedef void diagnosis(struct inquiry *inquiry);
diagnosis find_low_rate, find_no_samples, find_cut_stacks, find_unsampled_time, find_cpu_left_out,
    find_shared_cores, find_absent_ranks, find_spawned_ranks, find_static_mpi, find_timer_misuse;
diagnosis find_late_rank, find_moving_imbalance, find_balance, find_communication, find_efficiency;
diagnosis find_serialised_ranks;
// Takes from a late rank the seconds that the diagnoses of waits have claimed, so it comes after
// them.
diagnosis settle_late_rank;
diagnosis find_hot_spot, find_sleep, find_summed_wall, find_whole_ranks, find_timer_cost;
diagnosis find_system_time, find_crowded_cores;
diagnosis find_slowdown;
diagnosis find_io, find_standstill;
diagnosis find_allocation, find_memory_growth, find_memory_kill, find_memory_limit;
diagnosis find_thread_imbalance, find_serial_section, find_lock;
diagnosis find_memory_errors, find_missing_symbols, find_low_totals, find_few_samples;
diagnosis find_rough_waits;

// Of NOTE_SAMPLING: less time than this goes unsampled in any run.
#define NOTABLE_UNSAMPLED_NS 2e7

static inline struct quantity sampled_share(const struct note *note, enum sampling_figure ns) {
    const double *seen = note->figures;
    return in_percent(seen[ns] > 0 ? seen[ns] / seen[SAMPLING_ALL_NS] : 0);
}

static inline struct quantity in_balance(const struct balance *balance, double value) {
    return quantity(value, balance->times.unit);
}

static inline double balance_seconds(const struct balance *balance, double value) {
    return balance->times.unit == UNIT_SECONDS ? value : NAN;
}

#endif
