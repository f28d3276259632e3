// Calls of the timers that made no sense.
#include "analysis/diagnose/diagnosis.h"

static const char *of_no_timer(enum misuse misuse) {
    switch (misuse) {
    case MISUSE_BAD_AMOUNT:
        return "An amount that was not a finite number was ignored.";
    case MISUSE_NO_NAME:
        return "A timer, stage, counter or label was given a null or empty name.";
    case MISUSE_BAD_HANDLE:
        return "A timer handle that nestprof_register never gave was ignored.";
    case MISUSE_NO_STAGE:
        return "nestprof_stage_pop was called with no stage open, and ignored.";
    default:
        return "Some timers, counters or labels found no room, and are left out.";
    }
}

void find_timer_misuse(struct inquiry *inquiry) {
    enum misuse misuse = inquiry->note->detail;
    const char *name = text_of(inquiry->profile, inquiry->note->subject);
    const char *other = text_of(inquiry->profile, inquiry->note->other);
    if (!*name)
        add_finding(inquiry, "%s", of_no_timer(misuse));
    else if (misuse == MISUSE_NOT_OPEN)
        add_finding(inquiry, "Timer '%.200s' was ended when it was not open; that end is ignored.",
                    name);
    else if (misuse == MISUSE_CUT_SHORT && !*other)
        add_finding(inquiry,
                    "Timer '%.200s' began inside an MPI call and was still open when that "
                    "returned, so nestprof closed it.",
                    name);
    else if (misuse == MISUSE_CUT_SHORT)
        add_finding(inquiry,
                    "Timer '%.200s' was still open when '%.200s' ended, so nestprof closed it. "
                    "The two are crossed, or its end was skipped.",
                    name, other);
    else if (misuse == MISUSE_LEFT_OPEN)
        add_finding(inquiry, "Timer '%.200s' was still open when its thread or process ended.",
                    name);
    else
        add_finding(inquiry, "An amount for '%.200s' was not a finite number, and was ignored.",
                    name);
}
