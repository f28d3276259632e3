// Cuts a run into the pieces that level or sloping shares describe best. These are proposals:
// phases.h tests each cut.
#ifndef NESTPROF_ANALYSIS_TIMELINE_PIECES_H
#define NESTPROF_ANALYSIS_TIMELINE_PIECES_H

#include "analysis/timeline/shares.h"

// Fills `pieces`, which has room for one for each bin, and returns their number. They cover all
// bins. The steps of a loop are not cut apart, however many bins each takes.
size_t cut_into_pieces(const struct shares *shares, struct stretch *pieces);

#endif
