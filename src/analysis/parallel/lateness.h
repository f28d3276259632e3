// Who waits for whom, and how much of the time in MPI is such waiting. See docs/messages.md.
#ifndef NESTPROF_ANALYSIS_PARALLEL_LATENESS_H
#define NESTPROF_ANALYSIS_PARALLEL_LATENESS_H

#include "analysis/parallel/blame.h"

// One rank's waiting, at one place, for one other. NAN and NULL are unknown.
struct late_wait {
    const char *name, *call, *file; // the user's function, and what it called
    uint32_t line;                  // or 0
    double seconds, rank, for_rank;
    bool for_several; // it stands for waits that had no room for a row each
    bool in_meeting;  // a collective that synchronises
    // The rank that it waits for may itself be waiting. `origin` is the first that is not, and
    // `links` counts the ranks on the way there, itself included.
    double origin;
    uint32_t links;
    struct label doing; // what the origin was doing; it has no name if that is unknown
};

// Borrows the profile. Times are seconds of the mean rank, with its threads added up.
struct lateness {
    bool known;    // else all is zero
    double in_mpi; // without start-up, shutdown and MPI-IO; the sum of the next three
    double late, moving;
    double untold;      // in collectives whose sample cannot say
    double in_meetings; // the part of `late` in collectives that synchronise
    double passed_on;   // the part of that for ranks that had waited as long themselves
    double least_for_peers, most_for_peers; // the rest of `late`, on single ranks
    // Where the last rank to reach a collective worked more than the mean member; may have no name.
    struct cause extra_work;
    // By samples, which do not count waiting for a core: the work before collectives, and by how
    // much even the busiest rank fell short of each one's busiest member.
    double work, work_in_turns;
    VECTOR(struct late_wait) rows; // by falling seconds
    struct listing texts;
    struct blame *blame; // or NULL
};

// Follows the selection's ranks alone. The rows lack `doing`. Every member of a team must call it.
void lateness_of(struct lateness *lateness, const struct profile *profile,
                 const struct selection *selection);
void lateness_free(struct lateness *lateness);

// The first row that is of no meeting, or else the first. There must be one.
const struct late_wait *longest_for_peer(const struct lateness *lateness);

enum {
    MOST_ORIGINS = 64 // that a view reads
};

// Gives rows their `doing`, until the cells of `ranks` origins have been read: first that of
// longest_for_peer, then in order.
void lateness_name_work(struct lateness *lateness, size_t ranks);

#endif
