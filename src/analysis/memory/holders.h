// Who holds the heap of one process. Sizes are bytes, moments seconds since the run began, and NAN
// is unknown.
#ifndef NESTPROF_ANALYSIS_MEMORY_HOLDERS_H
#define NESTPROF_ANALYSIS_MEMORY_HOLDERS_H

#include "analysis/engine/listing.h"

enum fate {
    FATE_FREED,       // all but a trace was freed by the end, or by now
    FATE_PARTLY_HELD, // of what it had at the peak
    FATE_HELD,        // which does not prove a leak
    FATE_GREW,        // grew steadily, and was freed again
    FATE_GROWS,       // grew steadily, and is still held
};

// One of the user's functions, as engine/culprit.h chooses them, with all that was allocated below.
struct holder {
    const char *name;          // never NULL; in brackets where the path has no such function
    const char *module, *file; // or NULL
    uint32_t line;             // of the call that holds the most; 0 when unknown
    const char *call;          // what it called there, such as "malloc"; or NULL
    double peak;               // at the peak of the process, which need not be its own
    double at_end, allocated;
    double mapped; // the part of `peak` that came from mmap, and may never have been touched
    double peak_error, at_end_error, allocated_error; // one standard error; 0 is exact
    // What it gained in many steps over a good part of the process's life, else 0. The rest is 0
    // then too.
    double growth;
    double growth_began, growth_ended;
    double growth_steps; // 0 also where blocks were sampled, so that steps were not counted
    enum fate fate;
};

// Borrows the profile.
struct memory {
    bool known;              // else `why_unknown` is set, and only the resident sizes have values
    const char *why_unknown; // sentences that also say what to do; it is among the warnings too
    bool running;            // "at the end" means now

    // The process that all the following is of.
    uint32_t rank, pid;
    const char *process;     // its name, or NULL
    double processes, ranks; // among which it was chosen
    double began, ended;     // its life
    double peak, peak_error, peak_time;
    double at_end, allocated;
    double resident;    // its largest resident size
    double unexplained; // by how much that exceeds the heap's peak; NAN if paths are left out
    double untouched;   // by how much the heap's peak exceeds that: allocated, but never used
    VECTOR(struct holder) holders; // by falling peak, then at_end, then allocated
    bool filtered;                 // some were left out on request

    double peak_memory;     // resident, in the largest process of the chosen ranks
    double job_peak_memory; // of all processes together
    bool job_at_least;      // a higher peak may have been missed
    struct listing texts;   // holds the words and the warnings
};

// Of the process whose heap has the highest peak. Fails only for a selection that does not fit the
// profile. Free the result either way. It makes rank passes.
bool memory_of(struct memory *memory, const struct profile *profile,
               const struct selection *selection, struct error *error);
// The same of the process that holds the most from steady growth, or else of the highest peak.
bool memory_of_growth(struct memory *memory, const struct profile *profile,
                      const struct selection *selection, struct error *error);
void memory_free(struct memory *memory);

const char *fate_name(enum fate fate); // for scripts: "freed"
// For people: "grows by 2 MiB a step, and is still held". The caller frees it.
char *fate_in_words(const struct memory *memory, const struct holder *holder);

// Whether all that it holds may be the chance of a few samples.
bool holder_is_uncertain(const struct holder *holder);

#endif
