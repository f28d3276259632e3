// A rank's evidence of whom it waited for, as extras. A `site` is an index into the rank's own
// sites, which whoever reads it must check. Nothing here is a verdict; see parallel/lateness.h.
#ifndef NESTPROF_MODEL_LATENESS_H
#define NESTPROF_MODEL_LATENESS_H

#include "model/extras.h"

// All the calls of one MPI function from one instruction, over threads and timers.
struct call_site {
    double ns, calls, bytes; // bytes sent
    uint32_t caller, call;   // frames; the first has the line
};

// The part of a site's time in calls that name one other rank.
struct awaited_peer {
    double ns;
    uint32_t site, peer;
};

// The samples that met a site's calls at one stack, which ends with the site's caller.
struct site_stack {
    double ns;
    uint32_t site, node;
};

enum {
    WHOLE_MEETING = 64 // the weight of one that was sure to be kept
};

// One of the collectives that layout/lateness.h keeps.
struct meeting {
    double key; // a whole number, the same on all its members
    double ns;
    double weight;  // WHOLE_MEETING over the chance that this rank kept it
    double work_ns; // sampled since the previous collective, outside MPI
    uint32_t members, site;
    uint32_t work; // the node of one of those samples, or NO_ID
};

extern const struct extra_kind call_site_kind, awaited_peer_kind, site_stack_kind, meeting_kind;

#endif
