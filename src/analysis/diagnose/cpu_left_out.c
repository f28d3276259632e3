// CPU time of the run that is in no row.
#include "analysis/diagnose/diagnosis.h"

// Starting and ending a process takes CPU time that no arena sees.
#define NOTABLE_UNRECORDED_SHARE 0.1
#define NOTABLE_UNRECORDED_SECONDS 0.1

// mpirun and a short script stay below these.
#define NOTABLE_OUTSIDE_SHARE 0.05
#define NOTABLE_OUTSIDE_SECONDS 0.3

void find_cpu_left_out(struct inquiry *inquiry) {
    double lost = inquiry->note->figures[CPU_LEFT_OUT], all = inquiry->note->figures[CPU_IN_ALL];
    bool outside = inquiry->note->topic == NOTE_OUTSIDE_CPU;
    if (outside && lost > fmax(NOTABLE_OUTSIDE_SECONDS, NOTABLE_OUTSIDE_SHARE * all))
        add_finding(inquiry,
                    "Launchers, scripts and other programs outside the MPI ranks used %s of CPU "
                    "time, which is left out.",
                    in_seconds(lost).text);
    if (!outside && lost > fmax(NOTABLE_UNRECORDED_SECONDS, NOTABLE_UNRECORDED_SHARE * all))
        add_finding(inquiry,
                    "%s of the run's %s of CPU time is in no row: it went to starting and ending "
                    "processes, or to programs that were not recorded, such as static ones.",
                    in_seconds(lost).text, in_seconds(all).text);
}
